#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <vector>

#include <absl/container/inlined_vector.h>
#include <absl/container/node_hash_map.h>
#include <absl/strings/string_view.h>
#include <absl/types/span.h>

#include "libs/cel/context.h"
#include "libs/cel/functions/cost.h"
#include "libs/cel/type.h"
#include "libs/cel/value.h"

// The table of CEL's functions and operators. Each library adds its own:
//
//   table.Add("string.trim() -> string", [](const Call& call) {
//     return Value::String(TrimSpace(call[0].text()));
//   }, kCopyStringCost);
namespace pinnace::cel {

class Regex;

// A call whose arguments, the target first, have the kinds that the signature declares.
struct Call {
  Value operator[](size_t index) const { return arguments[index]; }
  size_t size() const { return arguments.size(); }
  // Returns an opaque argument as the class that implements its type.
  template <typename T>
  const T& As(size_t index) const {
    return static_cast<const T&>(arguments[index].opaque());
  }

  absl::Span<const Value> arguments;
  Context& context;
  const Regex* regex = nullptr;  // The compiled pattern, if the call has a constant one.
};

using Implementation = Value (*)(const Call& call);

struct Function;

struct Overload {
  // Whether these values fit the parameters. A list is judged by its first item.
  bool Accepts(absl::Span<const Value> arguments, Context& context) const;

  const Function* function = nullptr;
  bool has_target = false;
  absl::InlinedVector<const Type*, 3> parameters;  // The target, if any, comes first.
  const Type* result = nullptr;
  Implementation implementation = nullptr;  // Null if the planner has a step for this function.
  const CostRule* cost = nullptr;
};

struct Function {
  std::string name;
  std::vector<Overload> overloads;
};

class FunctionTable {
 public:
  // A signature is "name(TYPES) -> TYPE" or "TYPE.name(TYPES) -> TYPE". A name may have a
  // namespace, as "sets::contains" does, and A and B stand for any type. If arguments of type dyn
  // fit several overloads, the one that was added first is called.
  void Add(absl::string_view signature, Implementation implementation,
           const CostRule& cost = kUnitCost);

  const Function* Find(absl::string_view name) const;

 private:
  // Removes the type at the start of `text`, and returns it.
  const Type* TakeType(absl::string_view& text);

  absl::node_hash_map<std::string, Function> functions_;
  std::deque<Type> types_;
};

// Returns the function of this name, or null. The first call builds the table.
const Function* FindFunction(absl::string_view name);

}  // namespace pinnace::cel
