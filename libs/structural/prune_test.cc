// The expected values of the tables were recorded from Kubernetes 1.34.3.
#include "libs/structural/prune.h"

#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/structural/defaults.h"
#include "libs/structural/testing/schemas.h"

namespace pinnace {
namespace {

TEST(PruneTest, PrunesAndThenDefaults) {
  const struct {
    std::string name;
    std::string schema;
    std::string value;
    std::string want;
    std::vector<std::string> unknown;
  } cases[] = {
      {"unknown fields",
       "{type: object, properties: {a: {type: string}, l: {type: array, items: {type: object, "
       "properties: {b: {type: string}}}}}}",
       "{z: 1, a: x, l: [{b: 'y', c: 1}]}",
       "{a: x, l: [{b: 'y'}]}",
       {"v.l[0].c", "v.z"}},
      {"preserved fields, but not beneath a property",
       "{type: object, properties: {a: {type: object, properties: {b: {type: string}}}}, "
       "x-kubernetes-preserve-unknown-fields: true}",
       "{a: {c: 1}, z: {'y': null}}",
       "{a: {}, z: {'y': null}}",
       {"v.a.c"}},
      {"the items of a list that preserves",
       "{type: array, items: {type: object, properties: {a: {type: object}}}, "
       "x-kubernetes-preserve-unknown-fields: true}",
       "[{a: {b: 1}, z: 1}]",
       "[{a: {}, z: 1}]",
       {"v[0].a.b"}},
      {"the values of a map",
       "{type: object, additionalProperties: {type: object, properties: {a: {type: string}}}}",
       "{k: {a: x, b: 1}, 'n': null}",
       "{k: {a: x}}",
       {"v.k.b"}},
      {"objects among any additional properties",
       "{type: object, additionalProperties: true}",
       "{a: 1, b: {c: 1}, d: [{e: 1}]}",
       "{a: 1, b: {}, d: [{}]}",
       {"v.b.c", "v.d[0].e"}},
      {"nulls",
       "{type: object, properties: {a: {type: string}, b: {type: string, nullable: true}, c: "
       "{type: string, default: c}, d: {type: string, nullable: true, default: d}}}",
       "{a: null, b: null, c: null, d: null}",
       "{b: null, c: c, d: null}",
       {}},
      {"defaults from the top down",
       "{type: object, properties: {a: {type: object, properties: {b: {type: integer, default: "
       "1}}, default: {}}, c: {type: object, properties: {d: {type: integer, default: 2}}}}}",
       "{}",
       "{a: {b: 1}}",
       {}},
      {"null items and values",
       "{type: object, properties: {l: {type: array, items: {type: integer, default: 1}}, m: "
       "{type: object, additionalProperties: {type: integer, default: 2}}}}",
       "{l: [null, 5], m: {a: null}}",
       "{l: [1, 5], m: {a: 2}}",
       {}},
      {"embedded metadata",
       "{type: object, x-kubernetes-embedded-resource: true, properties: {spec: {type: string}}}",
       "{apiVersion: v1, kind: A, metadata: {name: a, colour: 1, labels: {}, creationTimestamp: "
       "null}, z: 1}",
       "{apiVersion: v1, kind: A, metadata: {name: a}}",
       {"v.metadata.colour", "v.z"}},
      {"null metadata",
       "{type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: "
       "true}",
       "{apiVersion: v1, kind: A, metadata: null}",
       "{apiVersion: v1, kind: A, metadata: {}}",
       {}},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    const auto root = SchemaWithV(c.schema);
    Json object = ObjectWithV(c.value);
    std::vector<std::string> unknown;
    const bool pruned = Prune(object, *root, &unknown);
    const bool defaulted = ApplyDefaults(object, *root);
    EXPECT_EQ(object, ObjectWithV(c.want));
    EXPECT_EQ(unknown, c.unknown);
    EXPECT_TRUE(pruned || defaulted);
    EXPECT_FALSE(Prune(object, *root));
    EXPECT_FALSE(ApplyDefaults(object, *root));
  }
}

TEST(PruneTest, LeavesTheMetadataOfTheRootAlone) {
  Json object = JsonFromYaml("{apiVersion: a/v1, kind: A, metadata: {colour: red}}");
  EXPECT_FALSE(Prune(object, *SchemaWithV("{type: string}")));
}

TEST(PruneTest, RefusesMalformedMetadataOnAWriteAndDropsItOnARead) {
  const auto root = SchemaWithV(
      "{type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: "
      "true}");
  Json object = ObjectWithV("{kind: 1, metadata: {name: a, labels: 1}}");
  FieldErrors malformed;
  Prune(object, *root, nullptr, &malformed);
  EXPECT_THAT(ReasonsAndFields(malformed),
              ::testing::UnorderedElementsAre("Invalid v.kind", "Invalid v.metadata"));
  EXPECT_TRUE(Prune(object, *root));
  EXPECT_EQ(object, ObjectWithV("{metadata: {name: a}}"));
}

TEST(ApplyDefaultsTest, StopsOnceTheObjectIsTooLargeToStore) {
  const std::string text(kMaxDefaultedBytes / 100, 'a');
  const auto root = SchemaWithV("{type: array, items: {type: string, default: " + text + "}}");
  Json object = ObjectWithV("[]");
  object.at("v").get_array().resize(1000);
  ApplyDefaults(object, *root);
  EXPECT_TRUE(object.at("v").at(99).is_string());
  EXPECT_TRUE(object.at("v").at(101).is_null());
}

}  // namespace
}  // namespace pinnace
