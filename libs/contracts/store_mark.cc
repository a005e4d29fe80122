#include "libs/contracts/store_mark.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <string>
#include <system_error>
#include <vector>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>

#include "libs/base/files.h"

namespace pinnace {
namespace {

constexpr char kMarkMagic[] = "pinnace-store-mark";
constexpr int kMarkFormat = 1;
// A mark with a higher revision counts as damaged. The limit leaves room for kRevisionJump and
// later changes.
constexpr Revision kMaxMarkedRevision = int64_t{3} << 61;

// Returns the FNV-1a hash of a mark's text, which reveals a corrupted digit in the revision.
uint32_t HashOfMark(absl::string_view text) {
  constexpr uint32_t kOffsetBasis = 2166136261U;
  constexpr uint32_t kPrime = 16777619U;
  uint32_t hash = kOffsetBasis;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * kPrime;
  return hash;
}

std::string TextOfMark(const StoreMark& mark) {
  const std::string body = absl::StrFormat("%s %d\n%019d\n%s\n", kMarkMagic, kMarkFormat,
                                           mark.revision, mark.cluster_id);
  return absl::StrFormat("%s%08x\n", body, HashOfMark(body));
}

}  // namespace

absl::StatusOr<StoreMark> ReadStoreMark(const std::filesystem::path& file) {
  if (std::error_code ignored; !std::filesystem::exists(file, ignored)) return StoreMark();
  const StoreMark damaged{.revision = 1, .damaged = true};
  const std::string text = ReadFile(file).value_or("");
  // The words are the magic, the format, the revision, the cluster's id and the hash.
  const std::vector<absl::string_view> words = absl::StrSplit(text, absl::ByAnyChar(" \n"));
  int format = 0;
  if (words.size() < 4 || words[0] != kMarkMagic || !absl::SimpleAtoi(words[1], &format)) {
    return damaged;
  }
  if (format > kMarkFormat) {
    return absl::FailedPreconditionError(
        absl::StrCat(file.string(), " was written by a newer Pinnace (format ", format,
                     "; this one reads up to ", kMarkFormat, "): upgrade, or delete the file"));
  }
  StoreMark mark{.cluster_id = std::string(words[3])};
  if (!absl::SimpleAtoi(words[2], &mark.revision) || mark.revision > kMaxMarkedRevision) {
    return damaged;
  }
  // A mark is overwritten in place, so the end of a longer, earlier mark may follow it.
  return absl::StartsWith(text, TextOfMark(mark)) ? mark : damaged;
}

std::string DamagedMarkWarning(const std::filesystem::path& file) {
  return absl::StrCat(file.string(),
                      " is empty or damaged, so at this start a store that is out of date or is "
                      "another cluster's goes unnoticed; the mark is written anew");
}

absl::Status WriteStoreMark(const std::filesystem::path& file, const StoreMark& mark) {
  const std::string text = TextOfMark(mark);
  // The first mark is written atomically, because a half-written mark would read as damaged, and so
  // claim that a store has existed.
  if (mark.revision == 0) return WriteFile(file, text);

  const auto failure = [&file](int error) {
    return absl::ErrnoToStatus(error, absl::StrCat("cannot write ", file.string()));
  };
  const int fd = open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
  if (fd < 0) return failure(errno);
  const absl::Cleanup closer = [fd] { close(fd); };
  const ssize_t written = TEMP_FAILURE_RETRY(write(fd, text.data(), text.size()));
  if (written == static_cast<ssize_t>(text.size())) return absl::OkStatus();
  return failure(written < 0 ? errno : ENOSPC);
}

}  // namespace pinnace
