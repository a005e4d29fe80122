#include "libs/structural/check.h"

#include <algorithm>

#include <absl/strings/str_cat.h>

#include "libs/structural/definition/default_checks.h"
#include "libs/structural/definition/keyword_checks.h"
#include "libs/structural/definition/structure_checks.h"
#include "libs/structural/definition/walk.h"
#include "libs/structural/read.h"
#include "libs/structural/rules/rules.h"

namespace pinnace {
namespace {

// What one quick pass learns of a schema.
struct SchemaSurvey {
  int nodes = 0;
  int depth = 0;
  bool has_dialect = false;  // Whether some node has `$schema`.
  bool is_readable = true;   // Whether a StructuralSchema can say all that the schema does.
};

bool IsReadable(const JSONSchemaProps& props) {
  const bool preserves_nothing = props.has_x_kubernetes_preserve_unknown_fields() &&
                                 !props.x_kubernetes_preserve_unknown_fields();
  return props.id().empty() && props.schema().empty() && props.ref().empty() &&
         props.pattern_properties().empty() && props.dependencies().empty() &&
         props.definitions().empty() && !props.has_additional_items() &&
         props.items().json_schemas().empty() && !preserves_nothing;
}

// Goes no further once the schema is past a limit.
void SurveySchema(const JSONSchemaProps& props, int depth, SchemaSurvey& survey) {
  if (survey.nodes > kMaxSchemaNodes || survey.depth > kMaxSchemaDepth) return;
  ++survey.nodes;
  survey.depth = std::max(survey.depth, depth);
  survey.has_dialect = survey.has_dialect || !props.schema().empty();
  survey.is_readable = survey.is_readable && IsReadable(props);
  for (const auto& property : props.properties()) SurveySchema(property.second, depth + 1, survey);
  if (props.additional_properties().has_schema()) {
    SurveySchema(props.additional_properties().schema(), depth + 1, survey);
  }
  ForEachUnnamedChild(props, FieldPath(""), [&](const JSONSchemaProps& child, const FieldPath&) {
    SurveySchema(child, depth + 1, survey);
  });
}

bool CheckSchemaLimits(const SchemaSurvey& survey, const FieldPath& path, FieldErrors& errors) {
  if (survey.depth > kMaxSchemaDepth) {
    errors.Forbidden(
        path, absl::StrCat("the schema is nested more than ", kMaxSchemaDepth, " levels deep"));
    return false;
  }
  if (survey.nodes > kMaxSchemaNodes) {
    errors.Forbidden(path, absl::StrCat("the schema has more than ", kMaxSchemaNodes, " nodes"));
    return false;
  }
  return true;
}

}  // namespace

std::shared_ptr<const StructuralSchema> CheckDefinitionSchema(const JSONSchemaProps& props,
                                                              const SchemaCheckOptions& options,
                                                              const FieldPath& path,
                                                              FieldErrors& errors) {
  SchemaSurvey survey;
  SurveySchema(props, /*depth=*/1, survey);
  if (!CheckSchemaLimits(survey, path, errors)) return nullptr;

  FieldErrors of_root;
  if (options.status_subresource) CheckRootWithStatus(props, path, of_root);
  if (props.nullable()) {
    of_root.Forbidden(path.Child("nullable"), "nullable cannot be true at the root");
  }

  // Defaults are checked only in a structural schema, and rules only if its defaults are valid too.
  std::shared_ptr<const StructuralSchema> root;
  FieldErrors found;
  if (survey.is_readable) {
    root = ReadStructuralSchema(props);
    CheckIsStructural(props, path, found);
    if (found.empty()) CheckSchemaDefaults(*root, path, found);
  }
  CheckSchemaKeywords(props, path, found);
  if (found.empty() && survey.has_dialect) {
    found.Invalid(path, "", "OpenAPIV3Schema 'schema' is not supported");
  }
  if (found.empty() && root != nullptr) CheckRules(*root, path, found);

  for (const FieldError& error : of_root.list()) errors.Add(error);
  for (const FieldError& error : found.list()) errors.Add(error);
  return root;
}

}  // namespace pinnace
