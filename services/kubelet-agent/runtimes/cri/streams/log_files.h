#pragma once

#include <filesystem>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

// The files of one run of a container, named as the kubelet names them: the runtime writes to
// 0.log, and those before it are 0.log.20260301-100000 and so on.
namespace pinnace::kubelet_agent {

// Returns `log` and its rotated files, as far as they exist, oldest first.
std::vector<std::filesystem::path> ListLogFiles(const std::filesystem::path& log);

// Renames `log`, and returns its new name. Removes the oldest files, so that there will be at most
// `max_files` once the runtime has begun another.
absl::StatusOr<std::filesystem::path> RotateLogFile(const std::filesystem::path& log,
                                                    absl::Time now, size_t max_files);

}  // namespace pinnace::kubelet_agent
