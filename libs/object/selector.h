#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/object/labels.h"

namespace pinnace {

namespace v1 {
class LabelSelector;
}

// A test of one label, such as "tier in (web, db)".
struct Requirement {
  enum class Operator { kIn, kNotIn, kExists, kDoesNotExist, kGreaterThan, kLessThan };

  std::string key;
  Operator op = Operator::kIn;
  std::vector<std::string> values;  // Sorted and distinct.

  // Builds a requirement. `op` is spelled as in a manifest: In, NotIn, Exists, DoesNotExist, Gt or
  // Lt. Fails on a key or value that no label could have, or on the wrong number of values.
  static absl::StatusOr<Requirement> Make(absl::string_view key, absl::string_view op,
                                          std::vector<std::string> values);

  // Whether the requirement holds, given the value of the label `key`, or nothing if that label is
  // missing. NotIn accepts a missing label.
  bool Accepts(std::optional<absl::string_view> value) const;
  std::string ToString() const;

  friend bool operator==(const Requirement&, const Requirement&) = default;
};

// A label selector: requirements that must all hold. An empty selector matches everything.
//
//   Selector::Parse("app=web,tier notin (cache)")->Matches(pod.labels())
class Selector {
 public:
  Selector() = default;
  explicit Selector(std::vector<Requirement> requirements);

  // Parses the syntax of `kubectl get -l`.
  static absl::StatusOr<Selector> Parse(absl::string_view text);
  static absl::StatusOr<Selector> From(const v1::LabelSelector& selector);
  static Selector FromEqualities(const StringMap& labels);

  bool Matches(const Labels& labels) const;
  bool empty() const { return requirements_.empty(); }
  // The requirements, sorted by key.
  const std::vector<Requirement>& requirements() const { return requirements_; }
  // Returns text that Parse() reads back. Selectors with the same requirements give the same text.
  std::string ToString() const;

  friend bool operator==(const Selector&, const Selector&) = default;

 private:
  std::vector<Requirement> requirements_;
};

}  // namespace pinnace
