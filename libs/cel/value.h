#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <absl/strings/string_view.h>

#include "libs/cel/type.h"

namespace pinnace::cel {

class Context;
class List;
class Map;
class Opaque;

struct Timestamp {
  int64_t seconds = 0;  // Since 1970, in UTC.
  int32_t nanos = 0;
  int16_t offset_minutes = 0;  // The offset that the time was written with, which string() keeps.
};

// The result of an expression, which may be an error. It takes 16 bytes and owns nothing: a text, a
// list or a map lives in a Context, in a Program, or in the JSON that it views.
//
//   const Value name = Value::String("web");
//   if (name.is(Kind::kString)) Use(name.text());
//
// Each accessor may be called only on a value of its kind.
class Value {
 public:
  constexpr Value() = default;  // null

  static Value Bool(bool value) { return {Kind::kBool, {.integer = value ? 1 : 0}}; }
  static Value Int(int64_t value) { return {Kind::kInt, {.integer = value}}; }
  static Value Uint(uint64_t value) { return {Kind::kUint, {.natural = value}}; }
  static Value Double(double value) { return {Kind::kDouble, {.real = value}}; }
  static Value Duration(int64_t nanos) { return {Kind::kDuration, {.integer = nanos}}; }
  static Value String(absl::string_view utf8) { return Text(Kind::kString, utf8); }
  static Value Bytes(absl::string_view bytes) { return Text(Kind::kBytes, bytes); }
  static Value Error(absl::string_view message) { return Text(Kind::kError, message); }
  static Value None() { return Optional(nullptr); }
  static Value Optional(const Value* value) { return {Kind::kOptional, {.pointer = value}}; }
  static Value Of(const List& list) { return {Kind::kList, {.pointer = &list}}; }
  static Value Of(const Map& map) { return {Kind::kMap, {.pointer = &map}}; }
  static Value Of(const Opaque& opaque) { return {Kind::kOpaque, {.pointer = &opaque}}; }
  static Value Of(const Type& type) { return {Kind::kType, {.pointer = &type}}; }
  static Value Of(Timestamp time) {
    Value value(Kind::kTimestamp, {.integer = time.seconds});
    value.length_or_nanos_ = static_cast<uint32_t>(time.nanos);
    value.offset_minutes_ = time.offset_minutes;
    return value;
  }

  Kind kind() const { return kind_; }
  bool is(Kind kind) const { return kind_ == kind; }
  bool is_error() const { return kind_ == Kind::kError; }
  bool is_true() const { return kind_ == Kind::kBool && boolean(); }

  bool boolean() const { return payload_.integer != 0; }
  int64_t int64() const { return payload_.integer; }  // An int, or a duration's nanoseconds.
  uint64_t uint64() const { return payload_.natural; }
  double real() const { return payload_.real; }
  // A string, bytes, or the message of an error.
  absl::string_view text() const { return {&Pointee<char>(), length_or_nanos_}; }
  Timestamp timestamp() const {
    return {payload_.integer, static_cast<int32_t>(length_or_nanos_), offset_minutes_};
  }
  // The value inside an optional, or null if it has none.
  const Value* optional() const { return static_cast<const Value*>(payload_.pointer); }
  const List& list() const { return Pointee<List>(); }
  const Map& map() const { return Pointee<Map>(); }
  const Opaque& opaque() const { return Pointee<Opaque>(); }
  const Type& type() const { return Pointee<Type>(); }

 private:
  union Payload {
    int64_t integer;
    uint64_t natural;
    double real;
    const void* pointer;
  };

  Value(Kind kind, Payload payload) : kind_(kind), payload_(payload) {}

  static Value Text(Kind kind, absl::string_view text) {
    Value value(kind, {.pointer = text.empty() ? "" : text.data()});
    value.length_or_nanos_ = static_cast<uint32_t>(text.size());
    return value;
  }

  template <typename T>
  const T& Pointee() const {
    return *static_cast<const T*>(payload_.pointer);
  }

  Kind kind_ = Kind::kNull;
  int16_t offset_minutes_ = 0;
  uint32_t length_or_nanos_ = 0;
  Payload payload_ = {0};
};

// The error of an operation on a value of the wrong type.
inline Value NoSuchOverload() { return Value::Error("no such overload"); }
// Returns the error for an operand that is not of the kind that was needed, and may be an error.
inline Value AsError(Value operand) { return operand.is_error() ? operand : NoSuchOverload(); }

// Returns the type that type() gives for a value, which must not be an error.
const Type& RuntimeType(Value value);

// A list, whose items may be made on demand. An item that cannot be made is an error.
class List {
 public:
  virtual size_t size() const = 0;
  virtual Value At(size_t index, Context& context) const = 0;

  // Equals() and Plus() are `==` and `+` with this list on the left. By default, they respect
  // order.
  virtual Value Equals(Value other, Context& context) const;
  virtual Value Plus(const List& other, Context& context) const;
  // Whether optional.ofNonZeroValue() takes this list for nothing.
  virtual bool IsZero() const { return size() == 0; }
  // Whether `list[index]` takes only an int. If not, it takes any number that is whole.
  virtual bool NeedsIntIndex() const { return false; }

 protected:
  ~List() = default;
};

// A map or an object, whose values may be made on demand.
class Map {
 public:
  virtual size_t size() const = 0;
  virtual Value KeyAt(size_t index, Context& context) const = 0;
  // Returns the value of `key`, or nothing if the map has no such key.
  virtual std::optional<Value> Find(Value key, Context& context) const = 0;

  // Equals() is `==` with this map on the left.
  virtual Value Equals(Value other, Context& context) const;
  // Whether optional.ofNonZeroValue() takes this map for nothing.
  virtual bool IsZero() const { return size() == 0; }

 protected:
  ~Map() = default;
};

// A value of a library's own type.
class Opaque {
 public:
  virtual const Type& type() const = 0;
  virtual Value Equals(const Opaque& of_same_type) const = 0;
  // The bytes of text that comparing or taking apart this value may read.
  virtual size_t bytes() const { return 0; }

 protected:
  ~Opaque() = default;
};

}  // namespace pinnace::cel
