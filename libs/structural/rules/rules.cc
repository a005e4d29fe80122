#include "libs/structural/rules/rules.h"

#include <utility>

#include "libs/structural/rules/rule_node.h"
#include "libs/structural/rules/rule_runner.h"
#include "libs/structural/rules/schema_types.h"
#include "libs/structural/validate.h"

namespace pinnace {

std::shared_ptr<const RuleSet> RuleSet::Compile(std::shared_ptr<const StructuralSchema> root) {
  SchemaTypes types(*root);
  std::unique_ptr<const RuleNode> node = CompileRuleNode(*root, types);
  return std::make_shared<const RuleSet>(std::move(root), std::move(node));
}

RuleSet::RuleSet(std::shared_ptr<const StructuralSchema> schema,
                 std::unique_ptr<const RuleNode> root)
    : schema_(std::move(schema)), root_(std::move(root)) {}

RuleSet::~RuleSet() = default;

void RuleSet::Validate(const Json& object, const Json* old, FieldErrors& errors) const {
  if (empty()) return;
  if (BlocksRules(errors)) {
    errors.Invalid(FieldPath("<nil>"),
                   "some validation rules were not checked because the object was invalid; correct "
                   "the existing errors to complete validation");
    return;
  }
  RuleRunner(errors).Run(*root_, object, old, FieldPath(""), RuleRunner::Ratcheting::kOn);
}

}  // namespace pinnace
