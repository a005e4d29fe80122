#include "libs/object/selector.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include "libs/base/text.h"
#include "libs/object/names.h"
#include "pinnace/v1/meta.pb.h"

namespace pinnace {
namespace {

using Operator = Requirement::Operator;

struct NamedOperator {
  absl::string_view name;
  Operator op;
};

constexpr std::array<NamedOperator, 6> kOperators = {{
    {"In", Operator::kIn},
    {"NotIn", Operator::kNotIn},
    {"Exists", Operator::kExists},
    {"DoesNotExist", Operator::kDoesNotExist},
    {"Gt", Operator::kGreaterThan},
    {"Lt", Operator::kLessThan},
}};

absl::Status CheckValues(Operator op, const std::vector<std::string>& values) {
  int64_t number = 0;
  switch (op) {
    case Operator::kIn:
    case Operator::kNotIn:
      if (values.empty()) return absl::InvalidArgumentError("In and NotIn need at least one value");
      break;
    case Operator::kExists:
    case Operator::kDoesNotExist:
      if (!values.empty()) {
        return absl::InvalidArgumentError("Exists and DoesNotExist take no values");
      }
      break;
    case Operator::kGreaterThan:
    case Operator::kLessThan:
      if (values.size() != 1 || !absl::SimpleAtoi(values[0], &number)) {
        return absl::InvalidArgumentError("Gt and Lt need exactly one value, a whole number");
      }
      break;
  }
  for (const std::string& value : values) {
    if (const absl::string_view problem = CheckLabelValue(value); !problem.empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat("value ", QuotedExcerpt(value), ": ", problem));
    }
  }
  return absl::OkStatus();
}

// Parses a label selector, whose grammar is:
//
// selector    = [requirement {"," requirement}]
// requirement = ["!"] word | word ("=" | "==" | "!=" | ">" | "<") [word]
//             | word ("in" | "notin") "(" [word] {"," [word]} ")"
class SelectorParser {
 public:
  explicit SelectorParser(absl::string_view text) : rest_(text) {}

  absl::StatusOr<Selector> ParseSelector() {
    std::vector<Requirement> requirements;
    if (AtEnd()) return Selector();
    do {
      absl::StatusOr<Requirement> requirement = ParseRequirement();
      if (!requirement.ok()) return requirement.status();
      requirements.push_back(*std::move(requirement));
    } while (Take(","));
    if (!AtEnd()) return Expected("',' or the end");
    return Selector(std::move(requirements));
  }

 private:
  absl::StatusOr<Requirement> ParseRequirement() {
    const bool negated = Take("!");
    const std::string key = TakeWord();
    if (key.empty()) return Expected("a label key");
    if (negated) return Requirement::Make(key, "DoesNotExist", {});
    if (AtEnd() || rest_.front() == ',') return Requirement::Make(key, "Exists", {});
    if (Take("==") || Take("=")) return Requirement::Make(key, "In", {TakeWord()});
    if (Take("!=")) return Requirement::Make(key, "NotIn", {TakeWord()});
    if (Take(">")) return Requirement::Make(key, "Gt", {TakeWord()});
    if (Take("<")) return Requirement::Make(key, "Lt", {TakeWord()});

    const bool is_in = Take("in");
    const bool not_in = !is_in && Take("notin");
    if (!is_in && !not_in) return Expected("=, !=, in, notin, > or <");
    if (!Take("(")) {
      return Expected("'('");
    }
    std::vector<std::string> values;
    do {
      values.push_back(TakeWord());
    } while (Take(","));
    if (!Take(")")) {
      return Expected("',' or ')'");
    }
    return Requirement::Make(key, is_in ? "In" : "NotIn", std::move(values));
  }

  // Skips white space, and returns whether nothing follows it.
  bool AtEnd() {
    rest_ = absl::StripLeadingAsciiWhitespace(rest_);
    return rest_.empty();
  }

  // Consumes `token` if it comes next, and returns whether it did.
  bool Take(absl::string_view token) {
    if (AtEnd()) return false;
    return absl::ConsumePrefix(&rest_, token);
  }

  std::string TakeWord() {
    if (AtEnd()) return "";
    const absl::string_view word = rest_.substr(0, rest_.find_first_of(" \t\r\n,()=!<>"));
    rest_.remove_prefix(word.size());
    return std::string(word);
  }

  absl::Status Expected(absl::string_view what) const {
    return absl::InvalidArgumentError(absl::StrCat(
        "expected ", what, " but found ", rest_.empty() ? "the end" : QuotedExcerpt(rest_)));
  }

  absl::string_view rest_;
};

}  // namespace

absl::StatusOr<Requirement> Requirement::Make(absl::string_view key, absl::string_view op,
                                              std::vector<std::string> values) {
  if (const absl::string_view problem = CheckLabelKey(key); !problem.empty()) {
    return absl::InvalidArgumentError(absl::StrCat("key ", QuotedExcerpt(key), ": ", problem));
  }
  const auto* known =
      absl::c_find_if(kOperators, [op](const NamedOperator& entry) { return entry.name == op; });
  if (known == kOperators.end()) {
    return absl::InvalidArgumentError(
        absl::StrCat(QuotedExcerpt(op), " is not a selector operator"));
  }
  if (absl::Status status = CheckValues(known->op, values); !status.ok()) return status;
  absl::c_sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return Requirement{std::string(key), known->op, std::move(values)};
}

bool Requirement::Accepts(std::optional<absl::string_view> value) const {
  const auto listed = [&] {
    return value &&
           std::binary_search(values.begin(), values.end(), *value, std::less<absl::string_view>());
  };
  switch (op) {
    case Operator::kIn:
      return listed();
    case Operator::kNotIn:
      return !listed();
    case Operator::kExists:
      return value.has_value();
    case Operator::kDoesNotExist:
      return !value.has_value();
    case Operator::kGreaterThan:
    case Operator::kLessThan:
      break;
  }
  int64_t number = 0;
  int64_t bound = 0;
  if (!value || !absl::SimpleAtoi(*value, &number) || !absl::SimpleAtoi(values[0], &bound)) {
    return false;
  }
  return op == Operator::kGreaterThan ? number > bound : number < bound;
}

std::string Requirement::ToString() const {
  switch (op) {
    case Operator::kExists:
      return key;
    case Operator::kDoesNotExist:
      return "!" + key;
    case Operator::kGreaterThan:
      return absl::StrCat(key, ">", values[0]);
    case Operator::kLessThan:
      return absl::StrCat(key, "<", values[0]);
    case Operator::kIn:
    case Operator::kNotIn:
      break;
  }
  const bool is_in = op == Operator::kIn;
  if (values.size() == 1) return absl::StrCat(key, is_in ? "=" : "!=", values[0]);
  return absl::StrCat(key, is_in ? " in (" : " notin (", absl::StrJoin(values, ","), ")");
}

Selector::Selector(std::vector<Requirement> requirements) : requirements_(std::move(requirements)) {
  absl::c_sort(requirements_, [](const Requirement& a, const Requirement& b) {
    return std::tie(a.key, a.op, a.values) < std::tie(b.key, b.op, b.values);
  });
  requirements_.erase(std::unique(requirements_.begin(), requirements_.end()), requirements_.end());
}

absl::StatusOr<Selector> Selector::Parse(absl::string_view text) {
  absl::StatusOr<Selector> selector = SelectorParser(text).ParseSelector();
  if (selector.ok()) return selector;
  return absl::InvalidArgumentError(absl::StrCat("unable to parse the label selector ",
                                                 QuotedExcerpt(text), ": ",
                                                 selector.status().message()));
}

absl::StatusOr<Selector> Selector::From(const v1::LabelSelector& selector) {
  std::vector<Requirement> requirements = FromEqualities(selector.match_labels()).requirements_;
  for (const Requirement& equality : requirements) {
    const auto checked = Requirement::Make(equality.key, "In", equality.values);
    if (!checked.ok()) return checked.status();
  }
  for (const v1::LabelSelectorRequirement& expression : selector.match_expressions()) {
    if (expression.operator_() == "Gt" || expression.operator_() == "Lt") {
      return absl::InvalidArgumentError("Gt and Lt can select only nodes");
    }
    absl::StatusOr<Requirement> requirement =
        Requirement::Make(expression.key(), expression.operator_(),
                          {expression.values().begin(), expression.values().end()});
    if (!requirement.ok()) return requirement.status();
    requirements.push_back(*std::move(requirement));
  }
  return Selector(std::move(requirements));
}

Selector Selector::FromEqualities(const StringMap& labels) {
  std::vector<Requirement> requirements;
  requirements.reserve(labels.size());
  for (const auto& [key, value] : labels) requirements.push_back({key, Operator::kIn, {value}});
  return Selector(std::move(requirements));
}

bool Selector::Matches(const Labels& labels) const {
  return absl::c_all_of(requirements_, [&](const Requirement& requirement) {
    return requirement.Accepts(labels.Find(requirement.key));
  });
}

std::string Selector::ToString() const {
  return absl::StrJoin(requirements_, ",", [](std::string* out, const Requirement& requirement) {
    *out += requirement.ToString();
  });
}

}  // namespace pinnace
