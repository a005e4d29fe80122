#pragma once

#include <string>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

#include "libs/base/files.h"

// Writes to a file that a user has named, which may be any of these:
//
//   -                          standard output
//   /dev/stdout, /dev/fd/63    the process's own open file, at its current offset
//   a pipe or a device         opened and written
//   a plain file, or nothing   replaced in one step, as by WriteFile()
//   a file that must stay      overwritten: it has a hard link, another owner, a mount of its own,
//                              or a folder that cannot be written
//   a link to one of those     followed, and left as it is
namespace pinnace {

// Writes `content` to the file that `name` stands for. A plain file gets `mode`, less any
// permission that the file which it replaces did not have.
absl::Status WriteOutput(const std::string& name, absl::string_view content, unsigned mode = 0644,
                         Durability durability = Durability::kLasting);

// Whether `name` is a plain file, in which a write replaces the one before. Write to any other
// output only once.
bool IsPlainOutput(const std::string& name);
// Whether `name` leads to where the process's standard output goes.
bool IsStandardOutput(const std::string& name);

// Returns the error that a write to `name` would meet, as far as that can be known without writing.
// A pipe is not opened, because its reader would see the close as the end of the output.
absl::Status CheckOutputFile(const std::string& name);

}  // namespace pinnace
