#include "libs/cel/check/size_path.h"

#include <algorithm>

namespace pinnace::cel {
namespace {

// Returns the type that one step leads to, or null if `type` has no such part.
const Type* TypeAfter(const Type& type, absl::string_view step) {
  const bool is_item = step == "@items" || step == "@values";
  if (type.kind == Kind::kList && is_item) return type.parameters[0];
  if (type.kind == Kind::kMap && is_item) return type.parameters[1];
  if (type.kind == Kind::kMap && step == "@keys") return type.parameters[0];
  if (type.kind != Kind::kObject) return nullptr;
  const auto field = type.fields->find(step);
  return field == type.fields->end() ? nullptr : field->second;
}

std::optional<Size> DeclaredSize(const Type* type) {
  if (type == nullptr) return std::nullopt;
  return Size{0, type->max_size};
}

}  // namespace

SizePath SizePath::Of(const Type& variable) {
  SizePath path = SizePath().Then({});
  path.variable_ = &variable;
  return path;
}

SizePath SizePath::Then(absl::string_view step) const {
  SizePath longer = *this;
  if (steps_ == nullptr || length_ == steps_->size()) {
    longer.steps_ =
        std::make_shared<std::vector<absl::string_view>>(std::max<size_t>(1, 2 * length_));
    if (steps_ != nullptr) std::ranges::copy(*steps_, longer.steps_->begin());
  }
  (*longer.steps_)[length_] = step;
  ++longer.length_;
  return longer;
}

std::optional<Size> SizePath::FindSize(const Type& first_variable) const {
  return DeclaredSize(FindType(first_variable));
}

std::optional<Size> SizePath::FindItemSize(const Type& first_variable) const {
  const Type* list = FindType(first_variable);
  return DeclaredSize(list == nullptr ? nullptr : TypeAfter(*list, "@items"));
}

const Type* SizePath::FindType(const Type& first_variable) const {
  if (length_ == 0) return nullptr;
  const Type* type = variable_ == nullptr ? &first_variable : variable_;
  if (type->kind == Kind::kOptional) type = type->parameters[0];
  for (size_t i = 1; i < length_ && type != nullptr; ++i) type = TypeAfter(*type, (*steps_)[i]);
  return type;
}

}  // namespace pinnace::cel
