#pragma once

#include <optional>
#include <string>

#include <absl/strings/string_view.h>

// How Kubernetes spells the name of a property as a CEL identifier.
//
//   EscapeName("max-age")    // "max__dash__age"
//   EscapeName("namespace")  // "__namespace__"
namespace pinnace::cel {

// Whether `word` is one that CEL keeps for itself, such as "in" or "namespace".
bool IsReservedWord(absl::string_view word);

// Returns nothing for a name that no expression can reach, such as "3d" or "a b".
std::optional<std::string> EscapeName(absl::string_view name);

// Undoes EscapeName(). A name that has no escape is returned as it is.
std::string UnescapeName(absl::string_view escaped);

}  // namespace pinnace::cel
