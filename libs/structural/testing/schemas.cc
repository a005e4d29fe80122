#include "libs/structural/testing/schemas.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <gtest/gtest.h>

#include "libs/codec/object_json.h"
#include "libs/structural/read.h"
#include "libs/text/yaml.h"

namespace pinnace {

Json JsonFromYaml(absl::string_view yaml) { return ParseFirstYaml(yaml).value().value; }

apiextensions::v1::JSONSchemaProps PropsFromYaml(absl::string_view yaml) {
  apiextensions::v1::JSONSchemaProps props;
  EXPECT_EQ(FromJson(JsonFromYaml(yaml), props), absl::OkStatus());
  return props;
}

std::shared_ptr<const StructuralSchema> SchemaWithV(absl::string_view yaml) {
  return ReadStructuralSchema(
      PropsFromYaml(absl::StrCat("{type: object, properties: {v: ", yaml, "}}")));
}

Json ObjectWithV(absl::string_view yaml) {
  // Kubernetes reads 2.0 as a double in JSON, and as an integer in YAML.
  const absl::StatusOr<Json> json = ParseJson(absl::StrCat("{\"v\": ", yaml, "}"));
  if (json.ok()) return *json;
  return JsonFromYaml(absl::StrCat("{v: ", yaml, "}"));
}

std::vector<std::string> ReasonsAndFields(const FieldErrors& errors) {
  std::vector<std::string> lines;
  for (const FieldError& error : errors.list()) {
    lines.push_back(absl::StrCat(absl::StripPrefix(error.reason, "FieldValue"), " ", error.field));
  }
  return lines;
}

}  // namespace pinnace
