#pragma once

#include <string>
#include <vector>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

#include "libs/client/write.h"
#include "libs/object/object.h"

// How the commands print. Control characters are spelled out, so that text from a cluster's objects
// cannot send escape sequences to a terminal.
namespace pinnace::cli {

// Writes to standard output, and flushes it.
void Print(absl::string_view text);
// Writes a line "Warning: ..." to standard error for each warning.
void PrintWarnings(const std::vector<std::string>& warnings);

// Returns the kind as kubectl prints it: "replicaset.apps", or "pod".
std::string TypeName(const Kind& kind);
// Returns an object's name as kubectl prints it: "replicaset.apps/web".
std::string TypedName(const Kind& kind, absl::string_view name);

// Prints "pod/web labeled" for each write that succeeded, where `done` is "labeled". Returns the
// errors of the other writes. `results[i]` belongs to `objects[i]`.
absl::Status PrintWriteResults(const std::vector<ObjectPtr>& objects,
                               const std::vector<WriteResult>& results, absl::string_view done);

}  // namespace pinnace::cli
