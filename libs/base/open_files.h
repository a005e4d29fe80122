#pragma once

#include <cstddef>

#include <absl/status/status.h>

// How a process shares out its limit on open files. Each of its two listeners may use three
// eighths. The last quarter is for the store, the log and the connections that the process makes.
namespace pinnace {

// Raises the soft limit on open files to the hard limit.
void RaiseOpenFileLimit();

// Says that each connection takes more than one file, as it does when the process relays it.
void SetFilesPerConnection(size_t files);

// Returns how many connections one listener may have under the limit that is in force now.
size_t ConnectionsPerListener();

// Returns OK if the process can open one more file. While it cannot, no listener can accept.
absl::Status CheckOpenFiles();

}  // namespace pinnace
