#pragma once

#include "libs/cel/functions/function.h"

// The libraries that Kubernetes 1.34 offers to a new expression. Each is in a file of its own.
namespace pinnace::cel {

// CEL's own functions and extensions, in standard/.
void AddOperators(FunctionTable& table);
void AddArithmetic(FunctionTable& table);
void AddConversions(FunctionTable& table);
void AddTimeFunctions(FunctionTable& table);
void AddStringFunctions(FunctionTable& table);
void AddFormatFunctions(FunctionTable& table);
void AddRegexFunctions(FunctionTable& table);
void AddOptionalFunctions(FunctionTable& table);
void AddSetFunctions(FunctionTable& table);
void AddWellKnownTypes(FunctionTable& table);

// Kubernetes' additions, in kubernetes/.
void AddListFunctions(FunctionTable& table);
void AddUrlFunctions(FunctionTable& table);
void AddQuantityFunctions(FunctionTable& table);
void AddIpFunctions(FunctionTable& table);
void AddNamedFormats(FunctionTable& table);
void AddSemverFunctions(FunctionTable& table);

}  // namespace pinnace::cel
