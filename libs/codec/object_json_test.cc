#include "libs/codec/object_json.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/base/random.h"
#include "libs/object/kind_set.h"
#include "libs/schema/schema.h"
#include "libs/text/yaml.h"
#include "pinnace/v1/pod.pb.h"
#include "pinnace/v1/status.pb.h"
#include "pinnace/v1/subresources.pb.h"
#include "tests/support/status_matchers.h"

namespace pinnace {
namespace {

using test::IsOk;
using testing::HasSubstr;

std::string TextOf(const Message& message) {
  std::string text;
  AppendJson(message, text);
  return text;
}

TEST(SchemaTest, ShowsFieldsAsJsonHasThem) {
  const Schema& spec = *Schema::Of(kinds::kPod).Find("spec")->message;
  EXPECT_EQ(spec.openapi_name(), "io.k8s.api.core.v1.PodSpec");
  EXPECT_EQ(spec.Find("containers")->merge_key, "name");
  EXPECT_FALSE(spec.Find("containers")->atomic);
  EXPECT_TRUE(spec.Find("nodeSelector")->atomic);
  EXPECT_TRUE(spec.Find("volumes")->patch_retain_keys);
  EXPECT_NE(spec.Find("volumes")->message->Find("emptyDir"), nullptr);
  EXPECT_EQ(spec.Find("overhead")->type, ValueType::kQuantity);
  for (const Kind* kind : BuiltInKinds()) {
    EXPECT_EQ(Schema::Of(*kind).api_version(), kind->ApiVersion());
  }
}

TEST(ObjectJsonTest, OmitsWhatKubernetesOmits) {
  v1::Pod pod;
  pod.mutable_spec()->add_containers()->set_name("a");
  pod.mutable_spec()->set_priority(0);
  pod.mutable_status()->add_conditions()->mutable_last_transition_time()->set_seconds(86'401);
  EXPECT_EQ(TextOf(pod),
            R"({"kind":"Pod","apiVersion":"v1","metadata":{},"spec":{"containers":[{"name":"a",)"
            R"("resources":{}}],"priority":0},"status":{"conditions":[{"type":"","status":"",)"
            R"("lastProbeTime":null,"lastTransitionTime":"1970-01-02T00:00:01Z"}]}})");
  EXPECT_EQ(TextOf(v1::Status()), R"({"kind":"Status","apiVersion":"v1","metadata":{}})");
  EXPECT_THAT(TextOf(v1::Scale()), HasSubstr(R"("apiVersion":"autoscaling/v1")"));
}

TEST(ObjectJsonTest, RawBytesCannotBreakTheTextAroundThem) {
  v1::ManagedFieldsEntry entry;
  entry.mutable_fields_v1()->set_raw("{\n}");
  EXPECT_EQ(TextOf(entry), R"({"fieldsV1":{ }})");
  for (const char* raw : {R"({},"manager":"x")", "1e400", "\"\xff\"", ""}) {
    entry.mutable_fields_v1()->set_raw(raw);
    EXPECT_EQ(TextOf(entry), R"({"fieldsV1":null})");
  }
}

TEST(ObjectJsonTest, ReadsLooseSpellings) {
  const struct {
    std::string yaml;
    std::string want;
  } cases[] = {
      {"spec: {overhead: {a: .5, b: 1e9, c: ~}}", R"("overhead":{"a":"500m","b":"1G","c":"0"})"},
      {"metadata: {labels: {a: ~}}", R"("labels":{"a":""})"},
      {"spec: {tolerations: [~], affinity: ~}", R"("spec":{"containers":null,"tolerations":[{}]})"},
      {"status: {startTime: '2026-01-01T01:00:00.5+01:00'}", R"("2026-01-01T00:00:00Z")"},
  };
  for (const auto& c : cases) {
    v1::Pod pod;
    EXPECT_THAT(FromJson(ParseFirstYaml(c.yaml).value().value, pod), IsOk());
    EXPECT_THAT(TextOf(pod), HasSubstr(c.want));
  }
}

TEST(ObjectJsonTest, OnlyWrongValuesFail) {
  const struct {
    std::string json;
    bool ok;
    std::string path;
  } cases[] = {
      {R"({"spec":{"colour":1}})", true, "spec.colour"},
      {R"({"spec":{"priority":2.0}})", false, "spec.priority"},
      {R"({"spec":{"priority":2147483648}})", false, "spec.priority"},
      {R"({"spec":{"overhead":{"cpu":""}}})", false, "spec.overhead[cpu]"},
      {R"({"status":{"startTime":"2026-01-01"}})", false, "status.startTime"},
      {"[]", false, ""},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.json);
    v1::Pod pod;
    std::vector<FieldProblem> problems;
    EXPECT_EQ(FromJson(ParseJson(c.json).value(), pod, &problems).ok(), c.ok);
    ASSERT_EQ(problems.size(), 1);
    EXPECT_EQ(problems[0].path, c.path);
  }
}

// Makes JSON for a schema with no help from the codec, spelled as the codec should give it back.
class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed) {}

  Json ObjectFor(const Schema& schema) {
    boost::json::object object;
    if (!schema.api_version().empty()) {
      object = {{"apiVersion", schema.api_version()}, {"kind", schema.name()}};
    }
    for (const FieldSchema& field : schema.fields()) {
      if (field.written_when_unset || random_.Below(4) == 0) object[field.name] = FieldFor(field);
    }
    return object;
  }

 private:
  Json FieldFor(const FieldSchema& field) {
    if (field.shape == Shape::kSingle) return ValueFor(field);
    boost::json::array list;
    boost::json::object map;
    for (uint64_t left = 1 + random_.Below(2); left > 0; --left) {
      if (field.shape == Shape::kList) list.push_back(ValueFor(field));
      if (field.shape == Shape::kMap) map[Text()] = ValueFor(field);
    }
    return field.shape == Shape::kList ? Json(std::move(list)) : Json(std::move(map));
  }

  Json ValueFor(const FieldSchema& field) {
    const int64_t year = 1971 + static_cast<int64_t>(random_.Below(8000));
    switch (field.type) {
      case ValueType::kString:
        return String(Text());
      case ValueType::kBool:
        return !field.optional || random_.Below(2) == 0;
      case ValueType::kInt32:
        return static_cast<int32_t>(random_.Next() | 1);
      case ValueType::kInt64:
        return static_cast<int64_t>(random_.Next() | 1);
      case ValueType::kBytes:
        return String(absl::Base64Escape(Text()));
      case ValueType::kQuantity:
        return String(absl::StrCat(1 + random_.Below(999), random_.Below(2) == 0 ? "m" : "Gi"));
      case ValueType::kTime:
        return String(absl::StrCat(year, "-02-28T23:59:07Z"));
      case ValueType::kMicroTime:
        return String(absl::StrCat(year, "-12-31T00:01:00.000450Z"));
      case ValueType::kIntOrString:
        return random_.Below(2) == 0 ? String(Text()) : Json(-year);
      case ValueType::kRawJson:
        return boost::json::object({{Text(), random_.Fraction()}});
      case ValueType::kMessage:
        break;
    }
    return ObjectFor(*field.message);
  }

  static Json String(const std::string& text) { return boost::json::string(text); }

  std::string Text() {
    static const std::vector<std::string> pieces = {
        "a",  "yes", "0",  "1e3",  "~",   " ",    "\n",     "\r",     "\t",     "\"",
        "'",  "\\",  ": ", " #",   "<<",  "-",    "---",    "é",      "\u0085", "\u2028",
        "*x", "_",   ".",  "\x7f", "0x1", "\x01", "\ufeff", "\uffff", "😀",     "some long words "};
    std::string text;
    for (uint64_t left = 1 + random_.Below(4); left > 0; --left) {
      text += pieces[random_.Below(pieces.size())];
    }
    return text;
  }

  Random random_;
};

TEST(CodecPropertyTest, RandomObjectsSurviveJsonBytesAndYaml) {
  for (uint64_t seed = 0; seed < 280; ++seed) {
    const Kind& kind = *BuiltInKinds().begin()[seed % BuiltInKinds().size()];
    SCOPED_TRACE(absl::StrCat(kind.name, " from seed ", seed));
    const Json json = Generator(seed).ObjectFor(Schema::Of(kind));
    const std::string canonical = WriteJson(json, kCanonicalJson);

    const std::unique_ptr<Message> message = kind.NewMessage();
    ASSERT_THAT(FromJson(json, *message), IsOk());
    const ObjectPtr object = Object::From(*message);
    ASSERT_EQ(WriteJson(ToJson(*object), kCanonicalJson), canonical);

    std::string direct;
    AppendJson(*object, direct);
    ASSERT_EQ(direct, WriteJson(ToJson(*message)));

    const absl::StatusOr<Document> yaml = ParseFirstYaml(WriteYaml(json));
    ASSERT_THAT(yaml, IsOk());
    ASSERT_EQ(WriteJson(yaml->value, kCanonicalJson), canonical);
  }
}

}  // namespace
}  // namespace pinnace
