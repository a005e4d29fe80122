#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <absl/strings/string_view.h>

namespace pinnace {

// A set of paths into an object, as a tree of steps. A path may be in the set without the paths
// that lead to it, or those beneath it. Steps are spelled as in the FieldsV1 format:
//
//   f:replicas          a field, or a key of a map
//   k:{"name":"web"}    the list item with these keys, as canonical JSON
//   v:"example.com/a"   the item of a set with this value
class FieldSet {
 public:
  using Children = std::map<std::string, FieldSet, std::less<>>;

  // The deepest nesting that FromFieldsV1() reads. It is far deeper than any schema.
  static constexpr size_t kMaxDepth = 100;

  // Returns the set that holds only the empty path.
  static FieldSet Leaf();
  // Parses the FieldsV1 format, and returns nothing for any other text.
  static std::optional<FieldSet> FromFieldsV1(absl::string_view text);
  std::string ToFieldsV1() const;

  bool empty() const { return !has_self_ && children_.empty(); }
  // Whether the empty path is in the set.
  bool has_self() const { return has_self_; }
  void set_has_self(bool has_self) { has_self_ = has_self; }
  // The paths beneath each first step. No child is an empty set.
  const Children& children() const { return children_; }
  // Returns the paths that begin with `step`, without that step, or null if there are none.
  const FieldSet* Find(absl::string_view step) const;

  // Adds the paths of `other`.
  void Add(FieldSet other);
  // Adds the paths of `other`, each with `step` in front.
  void Add(absl::string_view step, FieldSet other);
  // Removes the paths that begin with `step`, and returns them without it.
  FieldSet Take(absl::string_view step);
  // Subtract() and Intersection() take time in proportion to the smaller set.
  void Subtract(const FieldSet& other);
  FieldSet Intersection(const FieldSet& other) const;

  // Returns the paths as a conflict's message spells them: .spec.containers[name="web"].image
  std::vector<std::string> Paths() const;

  friend bool operator==(const FieldSet&, const FieldSet&) = default;

 private:
  bool has_self_ = false;  // Whether the empty path is in the set.
  Children children_;
};

}  // namespace pinnace
