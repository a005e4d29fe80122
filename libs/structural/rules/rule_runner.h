#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <absl/strings/string_view.h>

#include "libs/cel/context.h"
#include "libs/object/field_errors.h"
#include "libs/structural/rules/rule_node.h"
#include "libs/text/json.h"

namespace pinnace {

// Evaluates rules within the budget of one object. Passing a limit adds an error, and no rule runs
// after that.
//
//   RuleRunner runner(errors);
//   runner.Run(*root, object, &old, FieldPath(""), RuleRunner::Ratcheting::kOn);
class RuleRunner {
 public:
  // Kubernetes' limit on the cost of all of an object's rules. cel::Limits has that of one rule.
  static constexpr uint64_t kObjectBudget = 10'000'000;

  // Whether a rule without oldSelf is forgiven where the value has not changed.
  enum class Ratcheting { kOff, kOn };

  explicit RuleRunner(FieldErrors& errors) : errors_(errors) {}

  // Runs the rules of `node` and beneath it on `value`, which replaces `old` unless that is null.
  void Run(const RuleNode& node, const Json& value, const Json* old, const FieldPath& path,
           Ratcheting ratcheting);

 private:
  // A value with the one that it replaces.
  struct Pair {
    bool has_old() const { return old != nullptr && !old->is_null(); }
    absl::string_view type() const { return SchemaTypeName(node.schema.type); }

    const RuleNode& node;
    const Json& value;
    const Json* old;
    // The pair that says whether this value has changed: this one if it has an old value, and
    // otherwise its nearest ancestor that has. Null if no failure here is forgiven.
    const Pair* judge = nullptr;
    mutable std::optional<bool> unchanged;
  };

  void Visit(const Pair& pair, const FieldPath& path);
  void VisitChild(const Pair& parent, const RuleNode& node, const Json& value, const Json* old,
                  const FieldPath& path, bool may_ratchet = true);
  void VisitMembers(const Pair& pair, const FieldPath& path);
  void VisitItems(const Pair& pair, const FieldPath& path);
  static cel::Value Evaluate(const cel::Program& program, bool old_is_optional, const Pair& pair,
                             cel::Context& context);
  void RunRule(const CompiledRule& rule, const Pair& pair, const FieldPath& path);
  void ReportFailure(const CompiledRule& rule, const Pair& pair, const FieldPath& path);
  // Returns the text of a rule's messageExpression, or nothing if there is none that can be used.
  std::optional<std::string> EvaluateMessage(const CompiledRule& rule, const Pair& pair,
                                             const FieldPath& path);
  bool IsUnchanged(const Pair& pair, const FieldPath& path);

  cel::Limits limits() const { return {.work = work_left_}; }
  // Takes what an evaluation used from the budget. If it passed a limit, stops and returns false.
  // `subject` is the end of the error's message, and names what was evaluated.
  bool Settle(const cel::Context& context, absl::string_view subject, const Pair& pair,
              const FieldPath& path);
  // Takes from `work_left_`. If that runs out, stops and returns false.
  bool Spend(uint64_t work, const Pair& pair, const FieldPath& path);
  bool SpendOnReading(const Json& value, const Pair& pair, const FieldPath& path);
  void Stop(const Pair& pair, const FieldPath& path, absl::string_view why);

  FieldErrors& errors_;
  const RuleNode* root_ = nullptr;  // The node that Run() was last given.
  uint64_t budget_left_ = kObjectBudget;
  uint64_t work_left_ = cel::Limits().work;  // For all rules together.
  bool stopped_ = false;
};

}  // namespace pinnace
