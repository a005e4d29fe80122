#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <absl/strings/string_view.h>

#include "libs/cel/type.h"
#include "libs/cel/value.h"

namespace pinnace::cel {

struct Overload;

// The macros that bind variables. Each is a node of its own, and is never expanded.
enum class Macro : uint8_t {
  kAll,
  kExists,
  kExistsOne,
  kFilter,
  kMap,  // map() and transformList()
  kTransformMap,
  kTransformMapEntry,
  kOptMap,
  kOptFlatMap,
};

// A node of an expression's tree. An operator is a call of a function such as "_+_".
struct Expr {
  // The comment beside each form lists its children.
  enum class Form : uint8_t {
    kConstant,
    kVariable,
    kSelect,       // The operand.
    kHas,          // The operand.
    kIndex,        // The operand and the index.
    kCall,         // The target, if there is one, and the arguments.
    kAnd,          // Two or more terms.
    kOr,           // Two or more terms.
    kConditional,  // The condition and both branches.
    kList,         // The items.
    kMap,          // Keys and values in turn.
    kMacro,        // The range, the filter if there is one, and the body.
  };

  bool is(Form wanted) const { return form == wanted; }
  bool IsConstant(Kind kind) const { return form == Form::kConstant && constant.is(kind); }
  // The filter of a macro, as in `map(x, FILTER, x * 2)`, or null if it has none.
  const Expr* filter() const { return children.size() == 3 ? &children[1] : nullptr; }

  Form form = Form::kConstant;
  size_t offset = 0;       // Where in the source a mistake in this node is shown.
  absl::string_view name;  // The name of the variable, field, function or macro.
  Value constant;
  std::vector<Expr> children;
  bool has_target = false;         // A call is written `a.f(b)`.
  bool is_optional = false;        // A selection or an index is written `a.?b` or `a[?b]`.
  bool is_optional_entry = false;  // This item, or this value's key, is written with a leading `?`.
  Macro macro = Macro::kAll;
  std::vector<absl::string_view> variables;  // The names that a macro binds.
  int chain = 0;  // The most operators and selections on any path down from this node.

  // The checker sets the rest.
  const Type* type = &kDynType;
  size_t slot = 0;  // Where evaluation keeps this variable, or this macro's first.
  std::vector<const Overload*> overloads;  // Those that the arguments' types allow.
};

// Returns "a.b.c" for an expression of that form, and otherwise an empty string.
std::string QualifiedName(const Expr& expr);

}  // namespace pinnace::cel
