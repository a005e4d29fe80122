#include "libs/structural/rules/rule_runner.h"

#include <algorithm>
#include <vector>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/cel/utf8.h"
#include "libs/structural/rules/schema_view.h"
#include "libs/structural/values/correlation.h"

namespace pinnace {
namespace {

constexpr size_t kMaxMessageBytes = 5 * 1024;

// Returns the words by which an error refers to a rule.
absl::string_view RuleLabel(const SchemaRule& rule) {
  return Truncate(cel::TrimSpace(rule.message.empty() ? rule.rule : rule.message),
                  kMaxMessageBytes);
}

// Kubernetes calls the root of an object "<nil>".
FieldPath NamedPath(const FieldPath& path) {
  return path.ToString().empty() ? FieldPath("<nil>") : path;
}

void AddFailure(const SchemaRule& rule, absl::string_view type, const FieldPath& path,
                absl::string_view message, FieldErrors& errors) {
  if (rule.reason == "FieldValueForbidden") {
    errors.Forbidden(path, message);
  } else if (rule.reason == "FieldValueRequired") {
    errors.Required(path, message);
  } else if (rule.reason == "FieldValueDuplicate") {
    errors.Duplicate(path, type);
  } else {
    errors.Invalid(path, type, message);
  }
}

// Returns the work of going through a value, or a number above `most` if it is more than that.
uint64_t WorkOfReading(const Json& root, uint64_t most) {
  uint64_t work = 0;
  std::vector<const Json*> pending = {&root};
  while (!pending.empty() && work <= most) {
    const Json& value = *pending.back();
    pending.pop_back();
    if (value.is_string()) work += value.get_string().size() / cel::kBytesPerWork;
    if (value.is_array()) work += value.get_array().size();
    if (value.is_object()) work += value.get_object().size();
    if (work > most) break;
    if (value.is_array()) {
      for (const Json& item : value.get_array()) pending.push_back(&item);
    } else if (value.is_object()) {
      for (const auto& member : value.get_object()) pending.push_back(&member.value());
    }
  }
  return work;
}

}  // namespace

void RuleRunner::Run(const RuleNode& node, const Json& value, const Json* old,
                     const FieldPath& path, Ratcheting ratcheting) {
  root_ = &node;
  Pair pair = {node, value, old};
  if (ratcheting == Ratcheting::kOn && old != nullptr) pair.judge = &pair;
  if (!value.is_null()) Visit(pair, path);
}

void RuleRunner::Visit(const Pair& pair, const FieldPath& path) {
  for (const CompiledRule& rule : pair.node.rules) {
    if (!stopped_) RunRule(rule, pair, path);
  }
  if (pair.value.is_object()) VisitMembers(pair, path);
  if (pair.value.is_array() && pair.node.items != nullptr) VisitItems(pair, path);
}

void RuleRunner::VisitChild(const Pair& parent, const RuleNode& node, const Json& value,
                            const Json* old, const FieldPath& path, bool may_ratchet) {
  if (stopped_ || !Spend(1, parent, path) || value.is_null()) return;
  Pair child = {node, value, old, may_ratchet ? parent.judge : nullptr};
  if (child.judge != nullptr && old != nullptr) child.judge = &child;
  Visit(child, path);
}

void RuleRunner::VisitMembers(const Pair& pair, const FieldPath& path) {
  const auto old_member = [&pair](absl::string_view name) {
    return pair.old == nullptr ? nullptr : FindMember(*pair.old, name);
  };
  if (pair.node.additional_properties != nullptr) {
    for (const auto& member : pair.value.get_object()) {
      if (stopped_) return;
      const absl::string_view key = View(member.key());
      VisitChild(pair, *pair.node.additional_properties, member.value(), old_member(key),
                 path.Key(key));
    }
  }
  if (stopped_ || !Spend(pair.node.properties.size(), pair, path)) return;
  for (const auto& [name, node] : pair.node.properties) {
    const Json* member = FindMember(pair.value, name);
    if (member == nullptr) continue;
    // The stored object has been converted to this version, so its own apiVersion is not known.
    const bool is_type_meta = &pair.node == root_ && IsOneOf(name, {"apiVersion", "kind"});
    VisitChild(pair, *node, *member, old_member(name), path.Child(name), !is_type_meta);
  }
}

void RuleRunner::VisitItems(const Pair& pair, const FieldPath& path) {
  const bool is_paired =
      pair.old != nullptr && pair.node.schema.list_type == StructuralSchema::ListType::kMap;
  if (stopped_ || (is_paired && !SpendOnReading(*pair.old, pair, path))) return;
  const OldItems old_items(pair.old, pair.node.schema);
  const boost::json::array& items = pair.value.get_array();
  for (size_t i = 0; i < items.size() && !stopped_; ++i) {
    VisitChild(pair, *pair.node.items, items[i], is_paired ? old_items.Find(items[i]) : nullptr,
               path.Index(static_cast<int>(i)));
  }
}

cel::Value RuleRunner::Evaluate(const cel::Program& program, bool old_is_optional, const Pair& pair,
                                cel::Context& context) {
  const auto view = [&](const Json& json) {
    return ViewThroughSchema(json, pair.node.schema, pair.node.is_resource, context);
  };
  cel::Value old_self =
      old_is_optional ? cel::Value::None() : cel::Value::Error("no such attribute: oldSelf");
  if (program.Uses(1) && pair.has_old()) {
    old_self = old_is_optional ? context.NewOptional(view(*pair.old)) : view(*pair.old);
  }
  return program.Evaluate({view(pair.value), old_self}, context);
}

void RuleRunner::RunRule(const CompiledRule& rule, const Pair& pair, const FieldPath& path) {
  if (!Spend(1, pair, path)) return;
  if (!rule.program.ok()) {
    errors_.Invalid(NamedPath(path), pair.type(),
                    absl::StrCat("rule compile error: ", rule.program.status().message()));
    return;
  }
  const bool old_is_optional = rule.source.optional_old_self.value_or(false);
  if (rule.uses_old_self() && !pair.has_old() && !old_is_optional) return;

  cel::Context context(limits());
  const cel::Value result = Evaluate(*rule.program, old_is_optional, pair, context);
  const std::string subject =
      context.stopped() ? absl::StrCat("rule: ", RuleLabel(rule.source)) : "";
  if (!Settle(context, subject, pair, path) || result.is_true()) return;
  if (result.is_error()) {
    errors_.Invalid(NamedPath(path), pair.type(),
                    absl::StrCat(result.text(), " evaluating rule: ", RuleLabel(rule.source)));
  } else if (rule.field_path.empty()) {
    ReportFailure(rule, pair, path);
  } else {
    ReportFailure(rule, pair, path.Child(rule.field_path));
  }
}

void RuleRunner::ReportFailure(const CompiledRule& rule, const Pair& pair, const FieldPath& path) {
  const bool may_be_forgiven = !rule.uses_old_self() && pair.judge != nullptr;
  const bool is_forgiven = may_be_forgiven && IsUnchanged(*pair.judge, path);
  std::optional<std::string> message = EvaluateMessage(rule, pair, path);
  constexpr uint64_t kWorkOfReporting = 20;
  if (stopped_ || !Spend(kWorkOfReporting, pair, path)) return;
  if (!message) {
    message =
        absl::StrCat(rule.source.message.empty() ? "failed rule: " : "", RuleLabel(rule.source));
  }
  FieldErrors spared;
  AddFailure(rule.source, pair.type(), NamedPath(path), *message, is_forgiven ? spared : errors_);
  errors_.Forgive(spared);
}

std::optional<std::string> RuleRunner::EvaluateMessage(const CompiledRule& rule, const Pair& pair,
                                                       const FieldPath& path) {
  if (stopped_ || !rule.message || !rule.message->ok()) return std::nullopt;
  // A message sees oldSelf only if one of this value's rules uses it, and never as an optional.
  const bool sees_old = std::ranges::any_of(pair.node.rules, &CompiledRule::uses_old_self);
  const Pair seen = {pair.node, pair.value, sees_old ? pair.old : nullptr};
  cel::Context context(limits());
  const cel::Value result = Evaluate(**rule.message, /*old_is_optional=*/false, seen, context);
  const std::string subject = absl::StrCat(
      "messageExpression: \"", Truncate(rule.source.message_expression, kMaxMessageBytes), "\"");
  if (!Settle(context, subject, pair, path) || !result.is(cel::Kind::kString)) {
    return std::nullopt;
  }
  const absl::string_view text = cel::TrimSpace(result.text());
  if (text.empty() || text.size() > kMaxMessageBytes || absl::StrContains(text, '\n')) {
    return std::nullopt;
  }
  return std::string(text);
}

bool RuleRunner::IsUnchanged(const Pair& pair, const FieldPath& path) {
  if (!pair.unchanged) {
    pair.unchanged = SpendOnReading(pair.value, pair, path) &&
                     SpendOnReading(*pair.old, pair, path) &&
                     IsUnchangedValue(pair.value, *pair.old, pair.node.schema);
  }
  return *pair.unchanged;
}

bool RuleRunner::Settle(const cel::Context& context, absl::string_view subject, const Pair& pair,
                        const FieldPath& path) {
  if (context.cost() > budget_left_) {
    Stop(pair, path, "running out of cost budget");
  } else if (context.over_cost()) {
    Stop(pair, path, absl::StrCat("call cost exceeds limit for ", subject));
  } else if (Spend(context.work(), pair, path) && context.stopped()) {
    Stop(pair, path, absl::StrCat("too much memory is needed for ", subject));
  }
  budget_left_ -= std::min(budget_left_, context.cost());
  return !stopped_;
}

bool RuleRunner::Spend(uint64_t work, const Pair& pair, const FieldPath& path) {
  work_left_ -= std::min(work_left_, work);
  if (work_left_ == 0) Stop(pair, path, "running out of time");
  return !stopped_;
}

bool RuleRunner::SpendOnReading(const Json& value, const Pair& pair, const FieldPath& path) {
  return Spend(WorkOfReading(value, work_left_), pair, path);
}

void RuleRunner::Stop(const Pair& pair, const FieldPath& path, absl::string_view why) {
  if (stopped_) return;
  stopped_ = true;
  errors_.Invalid(NamedPath(path), pair.type(),
                  absl::StrCat("no further validation rules will be run due to ", why));
}

}  // namespace pinnace
