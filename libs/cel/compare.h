#pragma once

#include <compare>

#include "libs/cel/context.h"
#include "libs/cel/value.h"

// Equality and order of values. Numbers of different types compare by their amounts.
//
//   Equal(Value::Int(1), Value::Double(1), context)  // true
//   Compare(Value::Int(1), Value::String("a"))       // unordered
namespace pinnace::cel {

// Returns a bool, or an error if an item of either value is one. Values of different types are
// unequal, but a view of an object or a library's value may refuse the comparison instead.
Value Equal(Value a, Value b, Context& context);

// Orders two numbers, or two bools, strings, bytes, durations or timestamps. Any other pair is
// unordered, and so is NaN.
std::partial_ordering Compare(Value a, Value b);

}  // namespace pinnace::cel
