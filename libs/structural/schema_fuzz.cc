// The input is a schema, an object and the object's stored version, with a line break between them.
// The objects are JSON, and the schema is JSON or protobuf. A JSONPath may stand for the last part.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include <absl/strings/str_split.h>

#include "libs/codec/object_json.h"
#include "libs/structural/check.h"
#include "libs/structural/defaults.h"
#include "libs/structural/json_path.h"
#include "libs/structural/merge_schema.h"
#include "libs/structural/prune.h"
#include "libs/structural/rules/rules.h"
#include "libs/structural/validate.h"
#include "pinnace/apiextensions/v1/custom_resource_definition.pb.h"

namespace pinnace {
namespace {

std::shared_ptr<const StructuralSchema> ReadIfAccepted(const std::string& text) {
  apiextensions::v1::JSONSchemaProps props;
  const absl::StatusOr<Json> json = ParseJson(text);
  const bool is_read = json.ok() ? FromJson(*json, props).ok() : props.ParseFromString(text);
  if (!is_read) return nullptr;
  FieldErrors errors;
  const SchemaCheckOptions options = {.status_subresource = text.size() % 2 == 0};
  auto root = CheckDefinitionSchema(props, options, FieldPath("schema"), errors);
  if (!errors.empty()) return nullptr;
  if (root == nullptr) std::abort();
  return root;
}

// `errors` are those of the schema, on which it depends whether the rules run.
void EvaluateRules(const std::shared_ptr<const StructuralSchema>& root, const Json& object,
                   const std::string& stored, FieldErrors errors) {
  const absl::StatusOr<Json> old = ParseJson(stored);
  RuleSet::Compile(root)->Validate(object, old.ok() ? &*old : nullptr, errors);
}

void Fuzz(absl::string_view input) {
  std::vector<std::string> parts = absl::StrSplit(input, absl::MaxSplits('\n', 2));
  parts.resize(3, "{}");
  const std::shared_ptr<const StructuralSchema> root = ReadIfAccepted(parts[0]);
  absl::StatusOr<Json> object = ParseJson(parts[1]);
  if (root == nullptr || !object.ok()) return;
  CheckFitsMergeSchema(*MergeSchemaOf(*root, "Widget", "example.com/v1"), *object).IgnoreError();

  std::vector<std::string> unknown_paths;
  Prune(*object, *root, &unknown_paths);
  unknown_paths.clear();
  Prune(*object, *root, &unknown_paths);
  if (!unknown_paths.empty()) std::abort();
  ApplyDefaults(*object, *root);

  FieldErrors on_create;
  ValidateValue(*object, nullptr, *root, on_create);
  EvaluateRules(root, *object, parts[2], on_create);
  if (const absl::StatusOr<Json> old = ParseJson(parts[2]); old.ok()) {
    FieldErrors on_update;
    ValidateValue(*object, &*old, *root, on_update);
    if (on_create.empty() && !on_update.empty()) std::abort();
    ValidateStatusValue(*object, *old, *root, on_update);
  } else if (const absl::StatusOr<JsonPath> path = JsonPath::Parse(parts[2]); path.ok()) {
    path->First(*object);
  }
}

}  // namespace
}  // namespace pinnace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  pinnace::Fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
