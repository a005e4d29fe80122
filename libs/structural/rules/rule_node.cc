#include "libs/structural/rules/rule_node.h"

#include <absl/strings/str_cat.h>

#include "libs/structural/rules/rule_field_path.h"

namespace pinnace {
namespace {

absl::StatusOr<cel::Program> CompileExpression(absl::string_view source,
                                               absl::Span<const cel::Variable> variables,
                                               const cel::Type& result) {
  absl::StatusOr<cel::Program> program = cel::Program::Compile(source, variables);
  if (!program.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat("compilation failed: ", program.status().message()));
  }
  if (program->result_kind() != result.kind) {
    return absl::InvalidArgumentError(absl::StrCat("must evaluate to a ", result.name));
  }
  return program;
}

CompiledRule CompileRule(const SchemaRule& rule, const StructuralSchema& schema,
                         const cel::Type& self) {
  const cel::Type optional_self = cel::OptionalOf(self);
  const cel::Variable variables[] = {
      {"self", &self},
      {"oldSelf", rule.optional_old_self.value_or(false) ? &optional_self : &self},
  };
  CompiledRule compiled = {
      .source = rule,
      .program = CompileExpression(rule.rule, variables, cel::kBoolType),
      .field_path = ResolveRuleFieldPath(rule.field_path, schema).value_or(""),
  };
  if (compiled.program.ok() && !rule.message_expression.empty()) {
    compiled.message = CompileExpression(rule.message_expression, variables, cel::kStringType);
  }
  return compiled;
}

}  // namespace

std::unique_ptr<const RuleNode> CompileRuleNode(const StructuralSchema& schema,
                                                SchemaTypes& types) {
  RuleNode node = {.schema = schema, .is_resource = types.IsResource(schema)};
  for (const SchemaProperty& property : schema.properties) {
    std::unique_ptr<const RuleNode> child = CompileRuleNode(property.schema, types);
    if (child != nullptr) node.properties.emplace_back(property.name, std::move(child));
  }
  if (schema.additional_properties != nullptr) {
    node.additional_properties = CompileRuleNode(*schema.additional_properties, types);
  }
  if (schema.items != nullptr) node.items = CompileRuleNode(*schema.items, types);
  if (schema.rules.empty() && node.properties.empty() && node.additional_properties == nullptr &&
      node.items == nullptr) {
    return nullptr;
  }

  const SchemaCelType* self = schema.rules.empty() ? nullptr : types.Find(schema);
  if (self != nullptr) {
    node.rules.reserve(schema.rules.size());
    for (const SchemaRule& rule : schema.rules) {
      node.rules.push_back(CompileRule(rule, schema, self->type));
    }
  }
  return std::make_unique<const RuleNode>(std::move(node));
}

}  // namespace pinnace
