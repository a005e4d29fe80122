#include "libs/cel/type.h"

#include <absl/strings/str_cat.h>

namespace pinnace::cel {

bool SameType(const Type& a, const Type& b) {
  if (&a == &b) return true;
  if (a.kind != b.kind || a.fields != b.fields || a.variable != b.variable) return false;
  if (a.kind == Kind::kOpaque) return a.name == b.name;
  for (size_t i = 0; i < a.parameters.size() && a.parameters[i] != nullptr; ++i) {
    if (!SameType(*a.parameters[i], *b.parameters[i])) return false;
  }
  return true;
}

std::string TypeName(const Type& type) {
  if (type.kind == Kind::kDuration) return "duration";
  if (type.kind == Kind::kTimestamp) return "timestamp";
  const auto [first, second] = type.parameters;
  if (first == nullptr) return std::string(type.name);
  if (second == nullptr) return absl::StrCat(type.name, "(", TypeName(*first), ")");
  return absl::StrCat(type.name, "(", TypeName(*first), ", ", TypeName(*second), ")");
}

const Type* FindNamedType(absl::string_view name) {
  for (const Type* type :
       {&kNullType, &kBoolType, &kIntType, &kUintType, &kDoubleType, &kStringType, &kBytesType,
        &kDurationType, &kTimestampType, &kAnyListType, &kAnyMapType, &kAnyOptionalType,
        &kAnyTypeType, &kIpType, &kCidrType}) {
    if (type->name == name) return type;
  }
  return nullptr;
}

}  // namespace pinnace::cel
