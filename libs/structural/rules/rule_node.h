#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/cel/program.h"
#include "libs/structural/rules/schema_types.h"
#include "libs/structural/structural_schema.h"

namespace pinnace {

// A rule's programs take the values of `self` and `oldSelf`.
struct CompiledRule {
  bool uses_old_self() const { return program.ok() && program->Uses(1); }

  const SchemaRule& source;
  absl::StatusOr<cel::Program> program;
  // Unset if the rule has no messageExpression, or if `program` did not compile.
  std::optional<absl::StatusOr<cel::Program>> message;
  std::string field_path;  // Where a failure is reported, beneath the rule's own value.
};

// The compiled rules of a schema and of the schemas beneath it. Only a schema that has a rule, or
// one beneath it, has a node.
struct RuleNode {
  const StructuralSchema& schema;
  bool is_resource = false;
  std::vector<CompiledRule> rules;  // Empty if the schema has no CEL type.
  std::vector<std::pair<absl::string_view, std::unique_ptr<const RuleNode>>> properties;
  std::unique_ptr<const RuleNode> additional_properties;
  std::unique_ptr<const RuleNode> items;
};

// Returns null if there is no rule in or beneath `schema`, which must outlive the result.
std::unique_ptr<const RuleNode> CompileRuleNode(const StructuralSchema& schema, SchemaTypes& types);

}  // namespace pinnace
