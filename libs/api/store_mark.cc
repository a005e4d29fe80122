#include "libs/api/store_mark.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <vector>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>

#include "libs/base/files.h"

namespace pinnace {
namespace {

constexpr char kMarkMagic[] = "pinnace-store-mark";
constexpr int kMarkFormat = 1;
constexpr Revision kMaxMarkedRevision = int64_t{3} << 61;  // Leaves room to leap and to count on.

}  // namespace

absl::StatusOr<std::optional<Revision>> ReadStoreMark(const std::filesystem::path& file) {
  const std::string text = ReadFile(file).value_or("");
  const std::vector<absl::string_view> words = absl::StrSplit(text, absl::ByAnyChar(" \n"));
  int format = 0;
  if (words.size() < 3 || words[0] != kMarkMagic || !absl::SimpleAtoi(words[1], &format)) {
    return std::nullopt;
  }
  if (format > kMarkFormat) {
    return absl::FailedPreconditionError(
        absl::StrCat(file.string(), " was written by a newer Pinnace (format ", format,
                     "; this one reads up to ", kMarkFormat, "): upgrade"));
  }
  Revision revision = 0;
  if (!absl::SimpleAtoi(words[2], &revision) || revision > kMaxMarkedRevision) return std::nullopt;
  return revision;
}

absl::Status WriteStoreMark(const std::filesystem::path& file, Revision revision) {
  const auto failure = [&file](int error) {
    return absl::ErrnoToStatus(error, absl::StrCat("cannot write ", file.string()));
  };
  // Every mark has the same length, so that it wholly covers the one before.
  const std::string text = absl::StrFormat("%s %d\n%019d\n", kMarkMagic, kMarkFormat, revision);
  const int fd = open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
  if (fd < 0) return failure(errno);
  const absl::Cleanup closer = [fd] { close(fd); };
  const ssize_t written = TEMP_FAILURE_RETRY(write(fd, text.data(), text.size()));
  if (written == static_cast<ssize_t>(text.size())) return absl::OkStatus();
  return failure(written < 0 ? errno : ENOSPC);
}

}  // namespace pinnace
