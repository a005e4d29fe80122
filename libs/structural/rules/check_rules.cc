// CheckRules(): what the validation of a definition says about its rules.
#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "libs/cel/functions/cost.h"
#include "libs/cel/utf8.h"
#include "libs/structural/rules/rule_field_path.h"
#include "libs/structural/rules/rule_node.h"
#include "libs/structural/rules/rule_runner.h"
#include "libs/structural/rules/rules.h"
#include "libs/structural/rules/schema_types.h"

namespace pinnace {
namespace {

// Kubernetes' limits on the estimated cost of one rule, in all the places where it runs, and of all
// the rules of a schema.
constexpr uint64_t kMaxRuleEstimate = 10'000'000;
constexpr uint64_t kMaxSchemaEstimate = 100'000'000;

std::string DescribeExcess(absl::string_view what, uint64_t cost, uint64_t limit) {
  const double factor = static_cast<double>(cost) / static_cast<double>(limit);
  const std::string amount =
      factor > 100 ? "more than 100" : absl::StrFormat("%.*f", factor < 1.5 ? 6 : 1, factor);
  return absl::StrCat(what, " exceeds budget by factor of ", amount,
                      "x (try simplifying the rule, or adding maxItems, maxProperties, and "
                      "maxLength where arrays, maps, and strings are declared)");
}

// Checks all of a rule but the CEL in it.
void CheckRuleFields(const SchemaRule& rule, const StructuralSchema& schema, const FieldPath& path,
                     FieldErrors& errors) {
  const absl::string_view expression = cel::TrimSpace(rule.rule);
  const absl::string_view message = cel::TrimSpace(rule.message);
  if (expression.empty()) {
    errors.Required(path.Child("rule"), "rule is not specified");
  } else if (!rule.message.empty() && message.empty()) {
    errors.Invalid(path.Child("message"), rule.message, "must be non-empty if specified");
  } else if (message.find_first_of("\n\r") != absl::string_view::npos) {
    errors.Invalid(path.Child("message"), rule.message, "must not contain line breaks");
  } else if (expression.find_first_of("\n\r") != absl::string_view::npos && message.empty()) {
    errors.Required(path.Child("message"),
                    "message must be specified if rule contains line breaks");
  }
  if (!rule.message_expression.empty() && cel::TrimSpace(rule.message_expression).empty()) {
    errors.Required(path.Child("messageExpression"),
                    "messageExpression must be non-empty if specified");
  }
  const std::vector<absl::string_view> reasons = {"FieldValueDuplicate", "FieldValueForbidden",
                                                  "FieldValueInvalid", "FieldValueRequired"};
  if (rule.reason && !absl::c_linear_search(reasons, *rule.reason)) {
    errors.NotSupported(path.Child("reason"), *rule.reason, reasons);
  }
  if (rule.field_path.find_first_of("\n\r") != std::string::npos) {
    errors.Invalid(path.Child("fieldPath"), rule.field_path, "must not contain line breaks");
  } else if (!ResolveRuleFieldPath(rule.field_path, schema)) {
    errors.Invalid(path.Child("fieldPath"), rule.field_path, "must be a valid path");
  }
}

// Runs the rules on each default, as an update that changes nothing and then as a new value. Like
// Kubernetes, this does not look at the defaults beneath additionalProperties.
void CheckDefaultsObeyRules(const RuleNode& node, const FieldPath& path, RuleRunner& runner,
                            const FieldErrors& errors) {
  if (const Json* value = node.schema.default_value.get()) {
    const size_t errors_before = errors.list().size();
    runner.Run(node, *value, value, path.Child("default"), RuleRunner::Ratcheting::kOff);
    if (errors.list().size() == errors_before) {
      runner.Run(node, *value, nullptr, path.Child("default"), RuleRunner::Ratcheting::kOff);
    }
  }
  if (node.items != nullptr) {
    CheckDefaultsObeyRules(*node.items, path.Child("items"), runner, errors);
  }
  for (const auto& [name, child] : node.properties) {
    CheckDefaultsObeyRules(*child, path.Child("properties").Key(name), runner, errors);
  }
}

// Where in a schema a node stands.
struct RulePlace {
  // The most values of one object that the node describes, or unset if nothing limits that.
  std::optional<uint64_t> cardinality = 1;
  // The outermost list above the node whose items cannot be paired with old ones, if there is one.
  const FieldPath* uncorrelatable = nullptr;
};

RulePlace RepeatedUpTo(RulePlace place, std::optional<int64_t> most) {
  if (place.cardinality && most) {
    place.cardinality = cel::Product(*place.cardinality, std::max<int64_t>(*most, 0));
  } else {
    place.cardinality.reset();
  }
  return place;
}

class RuleChecker {
 public:
  RuleChecker(SchemaTypes& types, FieldErrors& errors, bool checks_expressions)
      : types_(types), errors_(errors), checks_expressions_(checks_expressions) {}

  // Returns whether the rules in and beneath `node` are well formed, apart from their CEL.
  bool Check(const RuleNode& node, const RulePlace& place, const FieldPath& path) {
    bool is_well_formed = CheckChildren(node, place, path);
    const FieldPath rules_path = path.Child("x-kubernetes-validations");
    FieldErrors malformed;
    for (int i = 0; i < std::ssize(node.schema.rules); ++i) {
      CheckRuleFields(node.schema.rules[i], node.schema, rules_path.Index(i), malformed);
    }
    for (const FieldError& error : malformed.list()) errors_.Add(error);
    is_well_formed = is_well_formed && malformed.empty();
    if (!is_well_formed || !checks_expressions_) return is_well_formed;

    if (node.rules.size() != node.schema.rules.size()) {
      errors_.Add({"InternalError", rules_path.ToString(),
                   "Internal error: a schema with rules needs a type, as do its items or values"});
    }
    for (int i = 0; i < std::ssize(node.rules); ++i) {
      CheckExpressions(node.rules[i], node.schema, place, rules_path.Index(i));
    }
    return true;
  }

  // If the schema as a whole is too costly, says so and names the rules that are most to blame.
  void CheckTotalCost(const FieldPath& path) {
    if (total_cost_ <= kMaxSchemaEstimate) return;
    constexpr size_t kMostBlamed = 4;
    std::ranges::stable_sort(costly_, std::greater(), &std::pair<uint64_t, std::string>::first);
    costly_.resize(std::min(costly_.size(), kMostBlamed));
    for (const auto& [cost, field] : costly_) {
      errors_.Add({"FieldValueForbidden", field,
                   "Forbidden: contributed to estimated rule cost total exceeding cost limit for "
                   "entire OpenAPIv3 schema"});
    }
    errors_.Forbidden(
        path, DescribeExcess(
                  "x-kubernetes-validations estimated rule cost total for entire OpenAPIv3 schema",
                  total_cost_, kMaxSchemaEstimate));
  }

 private:
  bool CheckChildren(const RuleNode& node, const RulePlace& place, const FieldPath& path) {
    const ValueValidation& validation = node.schema.validation();
    const bool is_map = node.schema.additional != StructuralSchema::Additional::kUnset;
    const RulePlace of_members = is_map ? RepeatedUpTo(place, validation.max_properties) : place;
    bool is_well_formed = true;
    if (node.additional_properties != nullptr) {
      is_well_formed &=
          Check(*node.additional_properties, of_members, path.Child("additionalProperties"));
    }
    for (const auto& [name, child] : node.properties) {
      is_well_formed &= Check(*child, of_members, path.Child("properties").Key(name));
    }
    if (node.items != nullptr) {
      RulePlace of_items = RepeatedUpTo(place, validation.max_items);
      const bool is_keyed = node.schema.list_type == StructuralSchema::ListType::kMap;
      if (!is_keyed && of_items.uncorrelatable == nullptr) of_items.uncorrelatable = &path;
      is_well_formed &= Check(*node.items, of_items, path.Child("items"));
    }
    return is_well_formed;
  }

  void CheckExpressions(const CompiledRule& rule, const StructuralSchema& schema,
                        const RulePlace& place, const FieldPath& path) {
    // Where nothing limits the values, there may be as many as fit in a request.
    const uint64_t runs =
        place.cardinality.value_or(kEstimatedRequestBytes / (types_.Find(schema)->min_bytes + 1));
    CheckProgram(rule.program, rule.source.rule, runs, "rule", path);
    if (rule.message) {
      CheckProgram(*rule.message, rule.source.message_expression, 1, "messageExpression", path);
    }
    if (rule.uses_old_self() && place.uncorrelatable != nullptr) {
      errors_.Invalid(path.Child("rule"), rule.source.rule,
                      "oldSelf cannot be used on the uncorrelatable portion of the schema within " +
                          place.uncorrelatable->ToString());
    }
    if (!rule.uses_old_self() && rule.source.optional_old_self) {
      errors_.InvalidLiteral(path.Child("optionalOldSelf"),
                             *rule.source.optional_old_self ? "true" : "false",
                             "may not be set if oldSelf is not used in rule");
    }
  }

  void CheckProgram(const absl::StatusOr<cel::Program>& program, absl::string_view source,
                    uint64_t runs, absl::string_view field, const FieldPath& rule_path) {
    const FieldPath path = rule_path.Child(field);
    if (!program.ok()) {
      errors_.Invalid(path, source, program.status().message());
      return;
    }
    const uint64_t cost = cel::Product(program->max_cost(), runs);
    if (cost > kMaxRuleEstimate) {
      errors_.Forbidden(
          path, DescribeExcess(absl::StrCat("estimated ", field, " cost"), cost, kMaxRuleEstimate));
    }
    total_cost_ = cel::Sum(total_cost_, cost);
    if (cost >= kMaxSchemaEstimate / 100) costly_.emplace_back(cost, path.ToString());
  }

  SchemaTypes& types_;
  FieldErrors& errors_;
  const bool checks_expressions_;
  uint64_t total_cost_ = 0;
  std::vector<std::pair<uint64_t, std::string>> costly_;  // Estimates, with their rules' paths.
};

}  // namespace

void CheckRules(const StructuralSchema& root, const FieldPath& path, FieldErrors& errors) {
  SchemaTypes types(root);
  const std::unique_ptr<const RuleNode> node = CompileRuleNode(root, types);
  if (node == nullptr) return;

  FieldErrors of_defaults;
  RuleRunner runner(of_defaults);
  CheckDefaultsObeyRules(*node, path, runner, of_defaults);
  for (const FieldError& error : of_defaults.list()) errors.Add(error);

  // Kubernetes reports on the CEL itself only if no default has failed.
  RuleChecker checker(types, errors, /*checks_expressions=*/of_defaults.empty());
  checker.Check(*node, {}, path);
  checker.CheckTotalCost(path);
}

}  // namespace pinnace
