#pragma once

#include <filesystem>
#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/base/executor.h"

namespace pinnace {

// Returns the whole content of a file. The errors of every function in this header name the path.
absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path);

// Whether a write waits for the disk. Waiting takes milliseconds. A file that is made afresh at
// each start can skip that, and may then be found empty after a power cut.
enum class Durability { kLasting, kRemadeAtStart };

// Replaces the file in one step, so a crash leaves the old content or the new. Creates the folder
// if need be. `mode` is as for chmod.
absl::Status WriteFile(const std::filesystem::path& path, absl::string_view content,
                       unsigned mode = 0644, Durability durability = Durability::kLasting);

enum class WhenLocked { kWait, kFail };

// Holds an exclusive lock on the file until the handle is dropped or the process ends. When another
// process has it, waits or fails with FailedPrecondition.
absl::StatusOr<Handle> LockFile(const std::filesystem::path& path, WhenLocked when_locked);

}  // namespace pinnace
