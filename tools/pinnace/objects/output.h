#pragma once

#include <string>
#include <vector>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

#include "libs/api/object.h"
#include "libs/client/write.h"

// What the commands print. Users' text passes through here, so none of it can steer a terminal.
namespace pinnace {

void Print(absl::string_view text);
void PrintWarnings(const std::vector<std::string>& warnings);

// "replicaset.apps", or "pod".
std::string TypeName(const Kind& kind);
// "replicaset.apps/web"
std::string TypedName(const Kind& kind, absl::string_view name);

// Prints "pod/web labeled" for each write that succeeded, and returns the errors of the rest.
absl::Status Report(const std::vector<ObjectPtr>& objects, const std::vector<WriteResult>& results,
                    absl::string_view done);

// One error with a line for each, or OK if there are none.
absl::Status JoinErrors(const std::vector<std::string>& errors);

// Rows in aligned columns. A later Take() keeps the earlier widths unless a cell has outgrown one.
class Table {
 public:
  void Add(std::vector<std::string> cells);
  // The rows added since the last call.
  std::string Take(absl::string_view indent = {});

 private:
  std::vector<std::vector<std::string>> rows_;
  std::vector<size_t> widths_;
};

}  // namespace pinnace
