#pragma once

#include <array>
#include <cstdint>
#include <string>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>

namespace pinnace::cel {

enum class Kind : uint8_t {
  kNull,
  kBool,
  kInt,
  kUint,
  kDouble,
  kString,
  kBytes,
  kDuration,
  kTimestamp,
  kList,
  kMap,
  kOptional,
  kType,
  kOpaque,    // A library's own type, such as a URL.
  kError,     // Only a value is of this kind.
  kObject,    // Only a type is of this kind. Its values are maps.
  kDyn,       // Only a type is of this kind. It leaves the check to evaluation.
  kVariable,  // Only a type is of this kind. The checker infers what it stands for.
};

struct Type;

// The fields of an object, by their escaped names.
using Fields = absl::flat_hash_map<std::string, const Type*>;

// A static type. It owns nothing that it points at.
//
//   const Type names = ListOf(kStringType);
//   TypeName(names)  // "list(string)"
struct Type {
  Kind kind = Kind::kDyn;
  absl::string_view name;
  // A map's key and value, or the one parameter of a list, an optional or a type.
  std::array<const Type*, 2> parameters{};
  // An object's fields. Two objects are of the same type only if they share these.
  const Fields* fields = nullptr;
  // The most bytes, items or entries that a variable of this type holds, for the estimate of cost.
  uint64_t max_size = 0;
  int variable = 0;  // The number of a type variable.
};

inline constexpr Type kNullType = {Kind::kNull, "null_type"};
inline constexpr Type kBoolType = {Kind::kBool, "bool"};
inline constexpr Type kIntType = {Kind::kInt, "int"};
inline constexpr Type kUintType = {Kind::kUint, "uint"};
inline constexpr Type kDoubleType = {Kind::kDouble, "double"};
inline constexpr Type kStringType = {Kind::kString, "string"};
inline constexpr Type kBytesType = {Kind::kBytes, "bytes"};
inline constexpr Type kDurationType = {Kind::kDuration, "google.protobuf.Duration"};
inline constexpr Type kTimestampType = {Kind::kTimestamp, "google.protobuf.Timestamp"};
inline constexpr Type kDynType = {Kind::kDyn, "dyn"};

inline constexpr Type kUrlType = {Kind::kOpaque, "kubernetes.URL"};
inline constexpr Type kQuantityType = {Kind::kOpaque, "kubernetes.Quantity"};
inline constexpr Type kFormatType = {Kind::kOpaque, "kubernetes.NamedFormat"};
inline constexpr Type kSemverType = {Kind::kOpaque, "kubernetes.Semver"};
inline constexpr Type kIpType = {Kind::kOpaque, "net.IP"};
inline constexpr Type kCidrType = {Kind::kOpaque, "net.CIDR"};

constexpr Type ListOf(const Type& item) { return {Kind::kList, "list", {&item}}; }
constexpr Type MapOf(const Type& key, const Type& value) {
  return {Kind::kMap, "map", {&key, &value}};
}
constexpr Type OptionalOf(const Type& value) {
  return {Kind::kOptional, "optional_type", {&value}};
}
constexpr Type TypeOf(const Type& type) { return {Kind::kType, "type", {&type}}; }

inline constexpr Type kAnyListType = ListOf(kDynType);
inline constexpr Type kAnyMapType = MapOf(kDynType, kDynType);
inline constexpr Type kAnyOptionalType = OptionalOf(kDynType);
inline constexpr Type kAnyTypeType = TypeOf(kDynType);

// Whether two types are the same, whatever their sizes.
bool SameType(const Type& a, const Type& b);

std::string TypeName(const Type& type);

// Returns the type that an expression may name, as in `type(self) == string`, or else null.
const Type* FindNamedType(absl::string_view name);

}  // namespace pinnace::cel
