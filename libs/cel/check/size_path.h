#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include <absl/strings/string_view.h>

#include "libs/cel/functions/cost.h"
#include "libs/cel/type.h"

namespace pinnace::cel {

// The way from a variable to a value inside it, by which the estimate finds the value's size.
//
//   SizePath::Of(self).Then("ports").Then("@items").FindSize(self)
//
// Two oddities of Kubernetes' paths decide whether real rules are accepted, so these have them too:
// - A path's first step stands for the first variable, whatever it is. In `['a'].all(x, ...)`, the
//   path of `x` is just "@items", and so `x` has the size of `self`.
// - Paths share their steps as Go's slices do, in room that doubles when it is full. Extending a
//   path that has room to spare therefore rewrites every earlier extension of it.
class SizePath {
 public:
  SizePath() = default;  // The path of a value that is not part of a variable.
  static SizePath Of(const Type& variable);

  // `step` is a field's name, "@items", "@indices", "@keys" or "@values".
  SizePath Then(absl::string_view step) const;

  // Returns the size of the value at this path, or nothing if no type declares one.
  std::optional<Size> FindSize(const Type& first_variable) const;
  // Returns the size of the items of the list at this path.
  std::optional<Size> FindItemSize(const Type& first_variable) const;

 private:
  const Type* FindType(const Type& first_variable) const;

  const Type* variable_ = nullptr;
  std::shared_ptr<std::vector<absl::string_view>> steps_;
  size_t length_ = 0;  // How many of `steps_` belong to this path.
};

}  // namespace pinnace::cel
