// Every verdict in these tables was recorded from Kubernetes 1.34.

#include <limits>
#include <set>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/codec/object_json.h"
#include "libs/kinds/apiextensions/conditions.h"
#include "libs/kinds/built_in.h"
#include "libs/object/encode.h"
#include "libs/text/yaml.h"
#include "pinnace/apiextensions/v1/custom_resource_definition.pb.h"

namespace pinnace {
namespace {

using apiextensions::v1::CustomResourceDefinition;
using apiextensions::v1::JSONSchemaProps;

constexpr char kKites[] = R"(
  metadata: {name: kites.crd.test},
  spec: {group: crd.test, scope: Namespaced, names: {plural: kites, kind: Kite}, versions: [{}]})";

constexpr char kKiteVersion[] = R"(
  served: true,
  schema: {openAPIV3Schema: {type: object, properties: {
    metadata: {type: object, properties: {name: {type: string}}},
    s: {type: string},
    i: {type: integer},
    f: {type: number},
    list: {type: array, items: {type: string}},
    map: {type: object, additionalProperties: {type: boolean}}}}})";

const KindRules& DefinitionRules() { return BuiltInRulesOf(kinds::kCustomResourceDefinition); }

Json FlowMap(absl::string_view members) {
  return ParseFirstYaml(absl::StrCat("{", members, "}")).value().value;
}

// Lays `patch` over `base`. Objects merge, and any other value replaces what was there.
void Overlay(const Json& patch, Json& base) {
  if (!patch.is_object() || !base.is_object()) {
    base = patch;
    return;
  }
  for (const auto& member : patch.get_object()) {
    Overlay(member.value(), base.get_object()[member.key()]);
  }
}

// Returns kKites with `patch` laid over it, and with its defaults. Each version is laid over
// kKiteVersion. They are named v1, v2 and so on, and the first is the storage version.
CustomResourceDefinition Kites(absl::string_view patch) {
  Json json = FlowMap(kKites);
  Overlay(FlowMap(patch), json);
  int number = 0;
  for (Json& version : json.at("spec").at("versions").as_array()) {
    ++number;
    Json whole = FlowMap(kKiteVersion);
    whole.as_object()["name"] = absl::StrCat("v", number);
    whole.as_object()["storage"] = number == 1;
    Overlay(version, whole);
    version = whole;
  }
  CustomResourceDefinition definition;
  EXPECT_EQ(FromJson(json, definition), absl::OkStatus());
  DefinitionRules().SetDefaults(definition);
  return definition;
}

std::string WithProperties(absl::string_view properties) {
  return absl::StrCat("spec: {versions: [{schema: {openAPIV3Schema: {properties: {", properties,
                      "}}}}]}");
}

JSONSchemaProps& RootSchemaOf(CustomResourceDefinition& definition) {
  return *definition.mutable_spec()
              ->mutable_versions(0)
              ->mutable_schema()
              ->mutable_open_api_v3_schema();
}

// Returns each field that is refused and its reason, sorted: "spec.group:Required".
std::string Causes(const FieldErrors& errors) {
  std::set<std::string> causes;
  for (const FieldError& error : errors.list()) {
    causes.insert(
        absl::StrCat(error.field, ":", absl::StrReplaceAll(error.reason, {{"FieldValue", ""}})));
  }
  return absl::StrJoin(causes, " ");
}

std::string VerdictOnCreate(CustomResourceDefinition definition) {
  DefinitionRules().PrepareForCreate(definition);
  FieldErrors errors;
  DefinitionRules().Validate(definition, errors);
  return Causes(errors);
}

CustomResourceDefinition StoredKites(absl::string_view patch) {
  class NoNames final : public TakenNames {
    bool HasResourceName(absl::string_view /*name*/) const override { return false; }
    bool HasKindName(absl::string_view /*name*/) const override { return false; }
  };
  CustomResourceDefinition definition = Kites(patch);
  DefinitionRules().PrepareForCreate(definition);
  SettleStatus(NoNames(), absl::FromUnixSeconds(1), definition);
  definition.mutable_metadata()->set_resource_version("1");
  return definition;
}

struct VerdictCase {
  const char* patch;
  const char* want;
};

TEST(DefinitionRulesTest, ValidatesANewDefinition) {
  const VerdictCase cases[] = {
      {"", ""},
      {"metadata: {name: kites}", "metadata.name:Invalid"},
      {"metadata: {name: Kites.crd.test}", "metadata.name:Invalid"},
      {"metadata: {name: ~}", "metadata.name:Required"},
      {"metadata: {generateName: k}", "metadata.generateName:Invalid"},
      {"spec: {group: ~}", "metadata.name:Invalid spec.group:Required"},
      {"metadata: {name: kites.test}, spec: {group: test}", "spec.group:Invalid"},
      {"metadata: {name: kites.CRD.test}, spec: {group: CRD.test}",
       "metadata.name:Invalid spec.group:Invalid"},
      {"spec: {scope: ~}", "spec.scope:Required"},
      {"spec: {scope: cluster}", "spec.scope:NotSupported"},
      {"spec: {scope: Cluster}", ""},
      {"spec: {names: ~}",
       "metadata.name:Invalid spec.names.kind:Required spec.names.listKind:Required "
       "spec.names.plural:Required spec.names.singular:Required"},
      {"spec: {names: {kind: ~}}",
       "spec.names.kind:Required spec.names.listKind:Required spec.names.singular:Required"},
      {"spec: {names: {kind: 9Kite}}",
       "spec.names.kind:Invalid spec.names.listKind:Invalid spec.names.singular:Invalid"},
      {"spec: {names: {kind: Ki_te, singular: kite, listKind: L}}", "spec.names.kind:Invalid"},
      {"spec: {names: {kind: ki-te}}", ""},
      {"spec: {names: {listKind: Kite}}", "spec.names.listKind:Invalid"},
      {"spec: {names: {singular: Kite}}", "spec.names.singular:Invalid"},
      {"spec: {names: {singular: kites}}", ""},
      {"spec: {names: {shortNames: [k, K, '', k]}}",
       "spec.names.shortNames[1]:Invalid spec.names.shortNames[2]:Invalid"},
      {"spec: {names: {categories: [all, a.b]}}", "spec.names.categories[1]:Invalid"},
      {"metadata: {name: 1s.crd.test}, spec: {names: {plural: 1s}}", "spec.names.plural:Invalid"},
      {"spec: {preserveUnknownFields: true}", "spec.preserveUnknownFields:Invalid"},
      {"spec: {preserveUnknownFields: true, versions: [{schema: ~}]}",
       "spec.preserveUnknownFields:Invalid spec.versions[0].schema.openAPIV3Schema:Required"},
      {"spec: {preserveUnknownFields: true, versions: [{schema: {openAPIV3Schema: "
       "{properties: {s: {default: a}}}}}]}",
       "spec.preserveUnknownFields:Invalid"},
      {"spec: {preserveUnknownFields: true, conversion: {strategy: Webhook}}",
       "spec.conversion.conversionReviewVersions:Required spec.conversion.strategy:Invalid "
       "spec.conversion.webhookClientConfig:Required spec.preserveUnknownFields:Invalid"},
      {"spec: {conversion: {}}", "spec.conversion.strategy:Required"},
      {"spec: {conversion: {strategy: none}}", "spec.conversion.strategy:NotSupported"},
      {"spec: {conversion: {strategy: Webhook}}",
       "spec.conversion.conversionReviewVersions:Required "
       "spec.conversion.webhookClientConfig:Required"},
      {"spec: {conversion: {strategy: None, webhook: {}}}", ""},
      {"spec: {conversion: {strategy: None, webhook: {clientConfig: {}, "
       "conversionReviewVersions: [v1]}}}",
       "spec.conversion.conversionReviewVersions:Forbidden "
       "spec.conversion.webhookClientConfig:Forbidden"},
      {"spec: {conversion: {strategy: Webhook, webhook: {clientConfig: {url: 'https://a'}, "
       "conversionReviewVersions: [v2, v2, V3]}}}",
       "spec.conversion.conversionReviewVersions:Invalid "
       "spec.conversion.conversionReviewVersions[1]:Invalid "
       "spec.conversion.conversionReviewVersions[2]:Invalid"},
      {"spec: {conversion: {strategy: Webhook, webhook: {clientConfig: {url: 'https://a'}, "
       "conversionReviewVersions: [v2, v1beta1]}}}",
       ""},
      {"metadata: {name: kites.crd.k8s.io}, spec: {group: crd.k8s.io}",
       "metadata.annotations[api-approved.kubernetes.io]:Required"},
      {"metadata: {name: kites.crdk8s.io}, spec: {group: crdk8s.io}", ""},
      {"metadata: {name: kites.crd.kubernetes.io, annotations: {api-approved.kubernetes.io: "
       "''}}, spec: {group: crd.kubernetes.io}",
       "metadata.annotations[api-approved.kubernetes.io]:Required"},
      {"metadata: {name: kites.crd.k8s.io, annotations: {api-approved.kubernetes.io: 'yes'}}, "
       "spec: {group: crd.k8s.io}",
       "metadata.annotations[api-approved.kubernetes.io]:Invalid"},
      {"metadata: {name: kites.crd.k8s.io, annotations: {api-approved.kubernetes.io: '/a'}}, "
       "spec: {group: crd.k8s.io}",
       "metadata.annotations[api-approved.kubernetes.io]:Invalid"},
      {"metadata: {name: kites.crd.k8s.io, annotations: {api-approved.kubernetes.io: "
       "'unapproved, a test'}}, spec: {group: crd.k8s.io}",
       ""},
      {"metadata: {name: kites.crd.k8s.io, annotations: {api-approved.kubernetes.io: "
       "'https://a/1'}}, spec: {group: crd.k8s.io}",
       ""},
      {"metadata: {name: kites.crd.test, annotations: {api-approved.kubernetes.io: 'yes'}}, "
       "spec: {group: crd.test}",
       ""},
      {"status: {storedVersions: [v9], acceptedNames: {plural: A}}", ""},
  };
  for (const VerdictCase& c : cases) EXPECT_EQ(VerdictOnCreate(Kites(c.patch)), c.want) << c.patch;
}

TEST(DefinitionRulesTest, ValidatesVersions) {
  const VerdictCase cases[] = {
      {"", "spec.versions:Invalid status.storedVersions:Invalid"},
      {"{name: ~}", "spec.versions[0].name:Invalid"},
      {"{name: V1}", "spec.version:Invalid spec.versions[0].name:Invalid"},
      {"{}, {name: '2'}", "spec.versions[1].name:Invalid"},
      {"{}, {name: v1}", "spec.versions:Invalid"},
      {"{storage: false}", "spec.versions:Invalid status.storedVersions:Invalid"},
      {"{}, {storage: true}", "spec.versions:Invalid status.storedVersions:Invalid"},
      {"{served: false}", ""},
      {"{schema: ~}", "spec.versions[0].schema.openAPIV3Schema:Required"},
      {"{schema: {openAPIV3Schema: ~}}", "spec.versions[0].schema.openAPIV3Schema:Required"},
      {"{}, {schema: ~}", "spec.versions[1].schema.openAPIV3Schema:Required"},
      {"{schema: ~}, {schema: ~}",
       "spec.versions[0].schema.openAPIV3Schema:Required "
       "spec.versions[1].schema.openAPIV3Schema:Required"},
      {"{schema: {openAPIV3Schema: ~}}, {}", "spec.versions[0].schema.openAPIV3Schema:Required"},
      {"{deprecated: true}", ""},
      {"{deprecationWarning: old}", "spec.versions[0].deprecationWarning:Invalid"},
      {"{deprecated: true, deprecationWarning: ''}", "spec.versions[0].deprecationWarning:Invalid"},
      {R"({deprecated: true, deprecationWarning: "a\tb"})",
       "spec.versions[0].deprecationWarning:Invalid"},
      {R"({deprecated: true, deprecationWarning: "a\u00a0b"})",
       "spec.versions[0].deprecationWarning:Invalid"},
      {R"({deprecated: true, deprecationWarning: "a\u200bb"})",
       "spec.versions[0].deprecationWarning:Invalid"},
      {R"({deprecated: true, deprecationWarning: "d\u00e9j\u00e0"})", ""},
      {"{subresources: {status: {}}}", ""},
      {"{subresources: {scale: {}}}",
       "spec.subresources.scale.specReplicasPath:Required "
       "spec.subresources.scale.statusReplicasPath:Required"},
      {"{subresources: {scale: {}}}, {subresources: {scale: {}}}",
       "spec.subresources.scale.specReplicasPath:Required "
       "spec.subresources.scale.statusReplicasPath:Required"},
      {"{}, {subresources: {scale: {}}}",
       "spec.versions[1].subresources.scale.specReplicasPath:Required "
       "spec.versions[1].subresources.scale.statusReplicasPath:Required"},
      {"{subresources: {scale: {specReplicasPath: .spec.a, statusReplicasPath: .status.a, "
       "labelSelectorPath: .spec.b}}}",
       ""},
      {"{subresources: {scale: {specReplicasPath: spec.a, statusReplicasPath: .spec.a, "
       "labelSelectorPath: .b}}}",
       "spec.subresources.scale.labelSelectorPath:Invalid "
       "spec.subresources.scale.specReplicasPath:Invalid "
       "spec.subresources.scale.statusReplicasPath:Invalid"},
      {"{subresources: {scale: {specReplicasPath: .spec, statusReplicasPath: '.status.a[0]', "
       "labelSelectorPath: ''}}}",
       "spec.subresources.scale.specReplicasPath:Invalid"},
      {"{additionalPrinterColumns: [{}]}",
       "spec.additionalPrinterColumns[0].JSONPath:Required "
       "spec.additionalPrinterColumns[0].name:Required "
       "spec.additionalPrinterColumns[0].type:Required"},
      {"{}, {additionalPrinterColumns: [{}]}",
       "spec.versions[1].additionalPrinterColumns[0].JSONPath:Required "
       "spec.versions[1].additionalPrinterColumns[0].name:Required "
       "spec.versions[1].additionalPrinterColumns[0].type:Required"},
      {"{additionalPrinterColumns: [{name: A, type: text, format: uuid, jsonPath: a}]}",
       "spec.additionalPrinterColumns[0].JSONPath:Invalid "
       "spec.additionalPrinterColumns[0].format:Invalid "
       "spec.additionalPrinterColumns[0].type:Invalid"},
      {"{additionalPrinterColumns: [{name: A, type: date, priority: -1, jsonPath: '.a['}]}", ""},
      {"{selectableFields: [{jsonPath: '.s'}, {jsonPath: '.i'}, {jsonPath: '.map.a'}]}", ""},
      {"{selectableFields: [{jsonPath: ''}]}", "spec.selectableFields[0].jsonPath:Required"},
      {"{selectableFields: [{jsonPath: 's'}, {jsonPath: '.'}, {jsonPath: '.s.'}, {jsonPath: "
       "'.none'}, {jsonPath: '.s.a'}]}",
       "spec.selectableFields[0].jsonPath:Invalid spec.selectableFields[1].jsonPath:Invalid "
       "spec.selectableFields[2].jsonPath:Invalid spec.selectableFields[3].jsonPath:Invalid "
       "spec.selectableFields[4].jsonPath:Invalid"},
      {"{selectableFields: [{jsonPath: '.f'}, {jsonPath: '.list'}, {jsonPath: '.map'}]}",
       "spec.selectableFields[0].jsonPath:Invalid spec.selectableFields[1].jsonPath:Invalid "
       "spec.selectableFields[2].jsonPath:Invalid"},
      {"{selectableFields: [{jsonPath: '.metadata.name'}]}",
       "spec.selectableFields[0].jsonPath:Invalid"},
      {"{selectableFields: [{jsonPath: '.s'}, {jsonPath: '.s'}]}",
       "spec.selectableFields[1].jsonPath:Duplicate"},
      {R"({selectableFields: [{jsonPath: '.list[0]'}, {jsonPath: '.map["a"]'}]})",
       "spec.selectableFields[0].jsonPath:Invalid spec.selectableFields[1].jsonPath:Invalid"},
      {"{selectableFields: [{jsonPath: '.map.a'}, {jsonPath: '.map.b'}, {jsonPath: '.map.c'}, "
       "{jsonPath: '.map.d'}, {jsonPath: '.map.e'}, {jsonPath: '.map.f'}, {jsonPath: "
       "'.map.g'}, {jsonPath: '.map.h'}, {jsonPath: '.map.i'}]}",
       "spec.selectableFields:TooMany"},
      {"{selectableFields: [{jsonPath: '.map.a'}, {jsonPath: '.map.b'}, {jsonPath: '.map.c'}, "
       "{jsonPath: '.map.d'}, {jsonPath: '.map.e'}, {jsonPath: '.map.f'}, {jsonPath: "
       "'.map.g'}, {jsonPath: '.map.h'}, {jsonPath: '.map.a'}]}",
       "spec.selectableFields[8].jsonPath:Duplicate"},
      {"{selectableFields: [{jsonPath: '.s'}]}, {selectableFields: [{jsonPath: '.s'}]}", ""},
      {"{selectableFields: [{jsonPath: '.s'}]}, {selectableFields: [{jsonPath: '.i'}]}",
       "spec.versions[0].selectableFields:Invalid spec.versions[1].selectableFields:Invalid"},
      {"{selectableFields: [{jsonPath: '.s'}]}, {}", "spec.versions[0].selectableFields:Invalid"},
      {"{selectableFields: [{jsonPath: '.s'}]}, {selectableFields: [{jsonPath: '.s'}], "
       "schema: {openAPIV3Schema: {title: b}}}",
       "spec.selectableFields:Invalid"},
      {"{selectableFields: [{jsonPath: '.s'}]}, {selectableFields: [{jsonPath: '.f'}], "
       "schema: {openAPIV3Schema: {title: b}}}",
       "spec.versions[1].selectableFields[0].jsonPath:Invalid"},
      {"{selectableFields: [{jsonPath: '.s'}], schema: ~}",
       "spec.selectableFields:Invalid spec.versions[0].schema.openAPIV3Schema:Required"},
      {"{selectableFields: [{jsonPath: '.map.a-b/c'}, {jsonPath: '.map..'}, {jsonPath: "
       "'.map.]'}]}",
       ""},
      {"{schema: {openAPIV3Schema: {type: ~}}}", "spec.validation.openAPIV3Schema.type:Required"},
      {"{schema: {openAPIV3Schema: {type: ~}}}, {schema: {openAPIV3Schema: {type: ~}}}",
       "spec.validation.openAPIV3Schema.type:Required"},
      {"{}, {schema: {openAPIV3Schema: {type: ~}}}",
       "spec.versions[1].schema.openAPIV3Schema.type:Required"},
      {"{schema: {openAPIV3Schema: {type: ~}}}, {schema: {openAPIV3Schema: {type: ~}}}, {}",
       "spec.versions[0].schema.openAPIV3Schema.type:Required "
       "spec.versions[1].schema.openAPIV3Schema.type:Required"},
      {"{schema: {openAPIV3Schema: {maxProperties: 1, nullable: false, oneOf: [{}]}}, "
       "subresources: {status: {}}}",
       "spec.validation.openAPIV3Schema:Invalid"},
      {"{schema: {openAPIV3Schema: {oneOf: [{}]}}}, {schema: {openAPIV3Schema: {oneOf: "
       "[{}]}}, subresources: {status: {}}}",
       "spec.validation.openAPIV3Schema:Invalid"},
      {"{schema: {openAPIV3Schema: {oneOf: [{}]}}}, {schema: {openAPIV3Schema: {oneOf: "
       "[{}]}}, subresources: {status: {}}}, {}",
       "spec.versions[1].schema.openAPIV3Schema:Invalid"},
  };
  for (const VerdictCase& c : cases) {
    const std::string patch = absl::StrCat("spec: {versions: [", c.patch, "]}");
    EXPECT_EQ(VerdictOnCreate(Kites(patch)), c.want) << c.patch;
  }
}

TEST(DefinitionRulesTest, ValidatesTheClientConfigOfAWebhook) {
  const VerdictCase cases[] = {
      {"", ":Required"},
      {"url: 'https://a', service: {}", ":Required"},
      {"url: 'https://a:8443/b/c'", ""},
      {"url: 'HTTPS://[::1]'", ""},
      {"url: ''", ".url:Invalid"},
      {"url: 'http://a'", ".url:Invalid"},
      {"url: 'a'", ".url:Invalid"},
      {"url: 'https://'", ".url:Invalid"},
      {"url: 'https:///a'", ".url:Invalid"},
      {"url: 'https://u@a'", ".url:Invalid"},
      {"url: 'https://a?b'", ".url:Invalid"},
      {"url: 'https://a?'", ""},
      {"url: 'https://a#b'", ".url:Invalid"},
      {"url: 'https://a#'", ""},
      {"url: 'https://a:b'", ".url:Required"},
      {"url: 'https://a b'", ".url:Required"},
      {"url: 'https://a/b c'", ""},
      {"url: 'https://a/%zz'", ".url:Required"},
      {"url: 'https://[::1'", ".url:Required"},
      {"service: {}", ".service.name:Required .service.namespace:Required"},
      {"service: {namespace: a, name: b, port: 0}", ".service.port:Invalid"},
      {"service: {namespace: a, name: b, port: 65536}", ".service.port:Invalid"},
      {"service: {namespace: a, name: b, path: ''}", ""},
      {"service: {namespace: a, name: b, path: /}", ""},
      {"service: {namespace: a, name: b, path: /a/b/}", ""},
      {"service: {namespace: a, name: b, path: a}", ".service.path:Invalid"},
      {"service: {namespace: a, name: b, path: ab}", ".service.path:Invalid"},
      {"service: {namespace: a, name: b, path: /a//b}", ".service.path:Invalid"},
      {"service: {namespace: a, name: b, path: /A}", ".service.path:Invalid"},
      {"service: {namespace: a, name: b, path: //}", ".service.path:Invalid"},
      {"url: 'https://a', caBundle: YQ==", ""},
  };
  for (const VerdictCase& c : cases) {
    const std::string verdict = VerdictOnCreate(Kites(absl::StrCat(
        "spec: {conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], ",
        "clientConfig: {", c.patch, "}}}}")));
    EXPECT_EQ(absl::StrReplaceAll(verdict, {{"spec.conversion.webhookClientConfig", ""}}), c.want)
        << c.patch;
  }
}

TEST(DefinitionRulesTest, ValidatesAnUpdate) {
  const struct {
    const char* before;
    const char* after;
    const char* want;
  } cases[] = {
      {"", "spec: {scope: Cluster}", "spec.scope:Invalid"},
      {"", "spec: {group: other.test}", "spec.group:Invalid"},
      {"", "spec: {names: {plural: birds}}", "spec.names.plural:Invalid"},
      {"", "spec: {names: {kind: Bird}}", "spec.names.kind:Invalid"},
      {"", "spec: {names: {singular: bird, listKind: Birds, shortNames: [b]}}", ""},
      {"", "spec: {versions: [{name: v2}]}", "status.storedVersions[0]:Invalid"},
      {"", "spec: {versions: [{storage: false}, {storage: true}]}", ""},
      {"spec: {versions: [{}, {}]}", "spec: {versions: [{}]}", ""},
      {"", "spec: {versions: [{storage: false}]}", "spec.versions:Invalid"},
      {"", "spec: {preserveUnknownFields: true}", "spec.preserveUnknownFields:Invalid"},
      {"", "spec: {versions: [{schema: {openAPIV3Schema: {type: ~}}}]}",
       "spec.validation.openAPIV3Schema.type:Required"},
      {"spec: {versions: [{schema: {openAPIV3Schema: {oneOf: [{}]}}}]}",
       "spec: {versions: [{schema: {openAPIV3Schema: {oneOf: [{}]}}, subresources: {status: "
       "{}}}]}",
       "spec.validation.openAPIV3Schema:Invalid"},
      {"", "spec: {versions: [{selectableFields: [{jsonPath: '.f'}]}]}",
       "spec.selectableFields[0].jsonPath:Invalid"},
      {"",
       "spec: {conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], "
       "clientConfig: {url: 'https://a', caBundle: YQ==}}}}",
       "spec.conversion.webhookClientConfig.caBundle:Invalid"},
      {"spec: {conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], "
       "clientConfig: {url: 'https://a'}}}}",
       "spec: {conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], "
       "clientConfig: {url: 'https://a', caBundle: YQ==}}}}",
       "spec.conversion.webhookClientConfig.caBundle:Invalid"},
      {"spec: {conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], "
       "clientConfig: {url: 'https://a', caBundle: YQ==}}}}",
       "spec: {conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], "
       "clientConfig: {url: 'https://a', caBundle: Yg==}}}}",
       ""},
      {"metadata: {name: kites.crd.k8s.io, annotations: {api-approved.kubernetes.io: "
       "'unapproved'}}, spec: {group: crd.k8s.io}",
       "metadata: {name: kites.crd.k8s.io}, spec: {group: crd.k8s.io}",
       "metadata.annotations[api-approved.kubernetes.io]:Required"},
      {"", "spec: {versions: [{schema: ~}]}", "spec.versions[0].schema.openAPIV3Schema:Required"},
  };
  for (const auto& c : cases) {
    const CustomResourceDefinition old = StoredKites(c.before);
    CustomResourceDefinition definition = Kites(c.after);
    definition.mutable_metadata()->set_resource_version("1");
    DefinitionRules().PrepareForUpdate(definition, old);
    FieldErrors errors;
    DefinitionRules().Validate(definition, errors);
    DefinitionRules().ValidateUpdate(definition, old, errors);
    EXPECT_EQ(Causes(errors), c.want) << c.before << " to " << c.after;
  }
}

TEST(DefinitionRulesTest, ValidatesAStatus) {
  const VerdictCase cases[] = {
      {"storedVersions: []", ""},
      {"storedVersions: [v9]", ""},
      {"storedVersions: [v1, v9]", ""},
      {"acceptedNames: {plural: A, kind: B, listKind: B}",
       "status.acceptedNames.listKind:Invalid status.acceptedNames.plural:Invalid"},
      {"acceptedNames: ~", ""},
      {"conditions: [{type: A, status: maybe}, {type: A}, {}]", ""},
  };
  for (const VerdictCase& c : cases) {
    FieldErrors errors;
    DefinitionRules().ValidateStatus(Kites(absl::StrCat("status: {", c.patch, "}")),
                                     StoredKites(""), errors);
    EXPECT_EQ(Causes(errors), c.want) << c.patch;
  }
}

TEST(DefinitionRulesTest, SetsDefaults) {
  const CustomResourceDefinition plain = Kites("");
  EXPECT_EQ(plain.spec().names().singular(), "kite");
  EXPECT_EQ(plain.spec().names().list_kind(), "KiteList");
  EXPECT_EQ(plain.spec().conversion().strategy(), "None");
  const CustomResourceDefinition hooked =
      Kites("spec: {conversion: {webhook: {clientConfig: {service: {}}}}}");
  EXPECT_EQ(hooked.spec().conversion().webhook().client_config().service().port(), 443);
}

TEST(DefinitionRulesTest, RemembersEveryStorageVersion) {
  const CustomResourceDefinition old = StoredKites("status: {storedVersions: [v9]}");
  CustomResourceDefinition definition =
      Kites("spec: {versions: [{storage: false}, {storage: true}]}");
  DefinitionRules().PrepareForUpdate(definition, old);
  EXPECT_THAT(definition.status().stored_versions(), testing::ElementsAre("v1", "v2"));
  EXPECT_TRUE(DefinitionRules().SpecChanged(definition, old));
}

TEST(DefinitionRulesTest, AnotherSpellingOfASchemaIsNoChange) {
  const CustomResourceDefinition old =
      Kites(WithProperties("s: {enum: [~, a-b], example: {b: 1, a: <}, items: []}"));
  CustomResourceDefinition respelled = Kites("");
  auto& properties = *RootSchemaOf(respelled).mutable_properties();
  properties["s"].add_enum_()->set_raw("null");
  properties["s"].add_enum_()->set_raw(R"( "a\u002db")");
  properties["s"].mutable_example()->set_raw(R"({"a": "<", "b": 1.0})");
  properties["s"].mutable_default_();
  properties["map"].mutable_additional_properties()->set_allows(false);
  DefinitionRules().SetDefaults(respelled);
  EXPECT_FALSE(DefinitionRules().SpecChanged(respelled, old));
}

TEST(DefinitionRulesTest, RefusesWhatJsonCannotHold) {
  const std::string too_deep =
      std::string(kMaxMessageDepth + 1, '[') + std::string(kMaxMessageDepth + 1, ']');
  for (const std::string& raw : {std::string("{"), too_deep}) {
    CustomResourceDefinition definition = Kites("");
    RootSchemaOf(definition).mutable_example()->set_raw(raw);
    EXPECT_EQ(VerdictOnCreate(definition), "spec.validation.openAPIV3Schema:Invalid");
  }
  CustomResourceDefinition definition = Kites("");
  RootSchemaOf(definition).set_maximum(std::numeric_limits<double>::infinity());
  EXPECT_EQ(VerdictOnCreate(definition), "spec.validation.openAPIV3Schema:Invalid");
}

TEST(DefinitionRulesTest, WarnsOnceOfEachUnknownFormatOfAString) {
  std::vector<std::string> warnings;
  DefinitionRules().Warn(
      Kites(WithProperties("s: {format: int32}, i: {format: big}, list: {items: {format: int32}}, "
                           "t: {type: string, format: date-time}, u: {type: string, format: b}")),
      warnings);
  EXPECT_THAT(warnings,
              testing::ElementsAre(R"(unrecognized format "b")", R"(unrecognized format "int32")"));
}

}  // namespace
}  // namespace pinnace
