#pragma once

#include <utility>
#include <vector>

#include <absl/strings/string_view.h>

#include "libs/cel/syntax/expr.h"
#include "libs/cel/syntax/problem.h"

namespace pinnace::cel {

using FieldInitializers = std::vector<std::pair<absl::string_view, Expr>>;

// Turns the literal of a message into a call whose arguments are all of the message's fields. The
// only messages are protobuf's wrappers, Duration and Timestamp, which stand for CEL's own values.
//
//   google.protobuf.Duration{nanos: 5}  // @Duration(0, 5)
Expr MessageLiteral(const Expr& type_name, FieldInitializers fields, Problem& problem);

}  // namespace pinnace::cel
