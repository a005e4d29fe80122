#include "libs/structural/json_path.h"

#include <compare>
#include <cstdint>
#include <optional>
#include <utility>

#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <boost/json.hpp>

#include "libs/structural/json_path_steps.h"

namespace pinnace {
namespace {

// Returns nothing if the two cannot be compared, which includes an integer and a double.
std::optional<std::partial_ordering> CompareScalars(const Json& left, const Json& right) {
  if (left.kind() != right.kind()) return std::nullopt;
  if (left.is_int64()) return left.get_int64() <=> right.get_int64();
  if (left.is_double()) return left.get_double() <=> right.get_double();
  if (left.is_string()) return left.get_string().compare(right.get_string()) <=> 0;
  return std::nullopt;
}

// Returns whether `left OPERATOR right` holds, or nothing if the question has no answer.
std::optional<bool> ComparisonHolds(const Json& left, absl::string_view op, const Json& right) {
  if (left.is_bool() && right.is_bool() && (op == "==" || op == "!=")) {
    return (left == right) == (op == "==");
  }
  const std::optional<std::partial_ordering> order = CompareScalars(left, right);
  if (!order.has_value()) return std::nullopt;
  if (op == "==") return std::is_eq(*order);
  if (op == "!=") return std::is_neq(*order);
  if (op == "<") return std::is_lt(*order);
  if (op == "<=") return std::is_lteq(*order);
  if (op == ">") return std::is_gt(*order);
  if (op == ">=") return std::is_gteq(*order);
  return std::nullopt;
}

// Follows a path through one object. Once a step has failed, the result means nothing.
class PathFollower {
 public:
  using Values = std::vector<const Json*>;

  Values Follow(const JsonPathStep::Steps& steps, Values values) {
    for (const JsonPathStep& step : steps) {
      Values next;
      if (step.type == JsonPathStep::Type::kUnion) {
        for (const JsonPathStep::Steps& alternative : step.operands) {
          if (failed_) break;
          for (const Json* value : Follow(alternative, values)) Select(*value, next);
        }
      } else {
        for (const Json* value : values) FollowStep(step, *value, next);
      }
      values = std::move(next);
    }
    return values;
  }

  bool failed() const { return failed_; }

 private:
  // Each descent multiplies the values, so a short path could otherwise take very long.
  static constexpr int kMaxWork = 1'000'000;

  // Counts one unit of work, and returns whether to go on.
  bool Spend() {
    if (!failed_) ++work_;
    if (work_ > kMaxWork) failed_ = true;
    return !failed_;
  }

  void Select(const Json& value, Values& out) {
    if (Spend()) out.push_back(&value);
  }

  void FollowStep(const JsonPathStep& step, const Json& value, Values& out) {
    using Type = JsonPathStep::Type;
    if (!Spend()) return;
    switch (step.type) {
      case Type::kField:
        if (const Json* member = FindMember(value, step.text)) Select(*member, out);
        break;
      case Type::kWildcard:
        SelectChildren(value, out);
        break;
      case Type::kDescent:
        SelectBranches(value, out);
        break;
      case Type::kIndex:
      case Type::kSlice:
        SelectSlice(step, value, out);
        break;
      case Type::kFilter:
        SelectMatches(step, value, out);
        break;
      case Type::kLiteral:
        Select(step.literal, out);
        break;
      case Type::kUnion:
        break;
    }
  }

  void SelectChildren(const Json& value, Values& out) {
    if (const boost::json::object* members = value.if_object()) {
      for (const auto& member : *members) Select(member.value(), out);
    } else if (const boost::json::array* items = value.if_array()) {
      for (const Json& item : *items) Select(item, out);
    }
  }

  // Selects `value` and all beneath it that have children, parents first.
  void SelectBranches(const Json& value, Values& out) {
    Values children;
    SelectChildren(value, children);
    if (!children.empty()) Select(value, out);
    for (const Json* child : children) {
      if (!failed_) SelectBranches(*child, out);
    }
  }

  void SelectSlice(const JsonPathStep& step, const Json& value, Values& out) {
    if (value.is_null()) return;
    if (!value.is_array()) {
      failed_ = true;
      return;
    }
    const boost::json::array& items = value.get_array();
    const auto size = static_cast<int64_t>(items.size());
    const auto position = [size](int64_t index) { return index < 0 ? index + size : index; };
    const int64_t start = position(step.start);
    const int64_t end =
        step.type == JsonPathStep::Type::kIndex ? start + 1 : position(step.end.value_or(size));
    if (start == end) return;
    if (start < 0 || start > end || end > size || step.stride <= 0) {
      failed_ = true;
      return;
    }
    for (int64_t i = start; i < end; i += step.stride) Select(items[i], out);
  }

  void SelectMatches(const JsonPathStep& filter, const Json& value, Values& out) {
    if (!value.is_array()) {
      failed_ = true;
      return;
    }
    for (const Json& item : value.get_array()) {
      if (Spend() && Matches(filter, item)) Select(item, out);
    }
  }

  bool Matches(const JsonPathStep& filter, const Json& item) {
    const Values left = Follow(filter.operands.front(), {&item});
    if (left.empty() || filter.text.empty()) return !left.empty();
    const Values right = Follow(filter.operands.back(), {&item});
    if (right.empty()) return false;
    const std::optional<bool> holds = ComparisonHolds(*left[0], filter.text, *right[0]);
    if (left.size() > 1 || right.size() > 1 || !holds.has_value()) failed_ = true;
    return holds.value_or(false);
  }

  int work_ = 0;
  bool failed_ = false;
};

}  // namespace

absl::StatusOr<JsonPath> JsonPath::Parse(absl::string_view text) {
  if (text.size() > kMaxBytes) return absl::InvalidArgumentError("the path is too long");
  absl::StatusOr<JsonPathStep::Steps> steps = ParseJsonPathSteps(text);
  if (!steps.ok()) return steps.status();
  JsonPath path;
  path.steps_ = std::make_shared<const JsonPathStep::Steps>(*std::move(steps));
  return path;
}

const Json* JsonPath::First(const Json& root) const {
  if (steps_ == nullptr) return nullptr;
  PathFollower follower;
  const PathFollower::Values values = follower.Follow(*steps_, {&root});
  return follower.failed() || values.empty() ? nullptr : values.front();
}

}  // namespace pinnace
