#include "services/kubelet-agent/runtimes/cri/streams/log_files.h"

#include <string>
#include <system_error>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

namespace pinnace::kubelet_agent {

std::vector<std::filesystem::path> ListLogFiles(const std::filesystem::path& log) {
  const std::string prefix = log.string() + ".";
  std::vector<std::filesystem::path> files;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(log.parent_path(), error), end; entry != end;
       entry.increment(error)) {
    if (entry->path().native().starts_with(prefix)) files.push_back(entry->path());
  }
  absl::c_sort(files);
  if (std::filesystem::exists(log, error)) files.push_back(log);
  return files;
}

absl::StatusOr<std::filesystem::path> RotateLogFile(const std::filesystem::path& log,
                                                    absl::Time now, size_t max_files) {
  const std::vector<std::filesystem::path> files = ListLogFiles(log);
  const std::filesystem::path rotated =
      log.string() + absl::FormatTime(".%Y%m%d-%H%M%S", now, absl::UTCTimeZone());
  std::error_code error;
  if (std::filesystem::exists(rotated, error)) {
    return absl::AlreadyExistsError(absl::StrCat(rotated.string(), " already exists"));
  }
  std::filesystem::rename(log, rotated, error);
  if (error) return absl::ErrnoToStatus(error.value(), "cannot rename " + log.string());
  for (size_t i = 0; i + max_files <= files.size(); ++i) std::filesystem::remove(files[i], error);
  return rotated;
}

}  // namespace pinnace::kubelet_agent
