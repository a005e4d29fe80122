#pragma once

#include <string>
#include <vector>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

#include "libs/client/write.h"
#include "libs/object/object.h"

// What the commands print. Users' text passes through here, so none of it can steer a terminal.
namespace pinnace::cli {

void Print(absl::string_view text);
void PrintWarnings(const std::vector<std::string>& warnings);

// "replicaset.apps", or "pod".
std::string TypeName(const Kind& kind);
// "replicaset.apps/web"
std::string TypedName(const Kind& kind, absl::string_view name);

// Prints "pod/web labeled" for each write that succeeded, and returns the errors of the rest.
absl::Status Report(const std::vector<ObjectPtr>& objects, const std::vector<WriteResult>& results,
                    absl::string_view done);

}  // namespace pinnace::cli
