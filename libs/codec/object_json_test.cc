#include "libs/codec/object_json.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>
#include <gtest/gtest.h>

#include "libs/base/random.h"
#include "libs/codec/message_layout.h"
#include "libs/object/kind_set.h"
#include "libs/schema/message_schema.h"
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

// No message of the API has so many fields, so the test declares one.
TEST(ObjectJsonTest, HandlesManyFieldsAndDoubles) {
  using Field = google::protobuf::FieldDescriptorProto;
  google::protobuf::FileDescriptorProto file;
  file.set_name("wide.proto");
  file.set_syntax("proto3");
  google::protobuf::DescriptorProto& type = *file.add_message_type();
  type.set_name("Wide");
  for (int number = 1; number <= 130; ++number) {
    Field& field = *type.add_field();
    field.set_name(absl::StrCat("f", number));
    field.set_number(number);
    field.set_type(Field::TYPE_DOUBLE);
    field.set_label(number == 130 ? Field::LABEL_REPEATED : Field::LABEL_OPTIONAL);
  }
  // The codec keeps its layouts for good, so the pool must outlive the test.
  static auto* const pool = new google::protobuf::DescriptorPool;
  google::protobuf::DynamicMessageFactory factory;
  const std::unique_ptr<Message> wide(
      factory.GetPrototype(pool->BuildFile(file)->message_type(0))->New());

  const std::string text = R"({"f1":0.5,"f64":2,"f65":-1.25,"f130":[1.5,3]})";
  ASSERT_THAT(FromJson(ParseJson(text).value(), *wide), IsOk());
  EXPECT_EQ(TextOf(*wide), text);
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
    const MessageLayout& layout = MessageLayout::Of(DescriptorOf(schema));
    ++depth_;
    for (const FieldSchema& field : schema.fields()) {
      const FieldLayout& declared = *layout.FindMember(field.name)->field;
      // A Schema does not say what a union holds. definition_json_test.cc covers them.
      if (declared.is_union) continue;
      if (declared.written_when_unset || (depth_ < kMaxDepth && random_.Below(4) == 0)) {
        object[field.name] = ValueFor(*field.schema, declared.optional);
      }
    }
    --depth_;
    return object;
  }

 private:
  static constexpr int kMaxDepth = 9;  // A schema in a definition holds schemas, without end.

  Json CollectionFor(const Schema& schema) {
    const bool is_list = schema.type() == ValueType::kList;
    boost::json::array list;
    boost::json::object map;
    for (uint64_t left = 1 + random_.Below(2); left > 0; --left) {
      Json item = ValueFor(schema.items(), /*optional=*/false);
      if (is_list) {
        list.push_back(std::move(item));
      } else {
        map[Text()] = std::move(item);
      }
    }
    return is_list ? Json(std::move(list)) : Json(std::move(map));
  }

  // Only an `optional` value may be zero, as the codec leaves out any other zero.
  Json ValueFor(const Schema& schema, bool optional) {
    const int64_t year = 1971 + static_cast<int64_t>(random_.Below(8000));
    switch (schema.type()) {
      case ValueType::kString:
        return String(Text());
      case ValueType::kBool:
        return !optional || random_.Below(2) == 0;
      case ValueType::kInt32:
        return static_cast<int32_t>(random_.Next() | 1);
      case ValueType::kInt64:
        return static_cast<int64_t>(random_.Next() | 1);
      case ValueType::kBytes:
        return String(absl::Base64Escape(Text()));
      case ValueType::kQuantity: {
        const char* suffix = random_.Below(2) == 0 ? "m" : "Gi";
        return String(absl::StrCat(1 + random_.Below(999), suffix));
      }
      case ValueType::kTime:
        return String(absl::StrCat(year, "-02-28T23:59:07Z"));
      case ValueType::kMicroTime:
        return String(absl::StrCat(year, "-12-31T00:01:00.000450Z"));
      case ValueType::kIntOrString:
        return random_.Below(2) == 0 ? String(Text()) : Json(-year);
      case ValueType::kRawJson:
        return boost::json::object({{Text(), random_.Fraction()}});
      case ValueType::kDouble:
        return random_.Fraction();
      case ValueType::kList:
      case ValueType::kMap:
        return CollectionFor(schema);
      case ValueType::kObject:
        break;
    }
    return ObjectFor(schema);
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
  int depth_ = 0;
};

TEST(CodecPropertyTest, RandomObjectsSurviveJsonBytesAndYaml) {
  for (uint64_t seed = 0; seed < 280; ++seed) {
    const Kind& kind = *BuiltInKinds().begin()[seed % BuiltInKinds().size()];
    SCOPED_TRACE(absl::StrCat(kind.name, " from seed ", seed));
    const Json json = Generator(seed).ObjectFor(SchemaOf(kind));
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
