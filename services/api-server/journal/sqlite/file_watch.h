#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <optional>
#include <utility>

namespace pinnace::api_server {

// Tells whether another program has deleted, replaced or truncated a file. Each call is one stat().
// Keep the file open, or a new file may get its inode.
class FileWatch {
 public:
  explicit FileWatch(std::filesystem::path path) : path_(std::move(path)) {}

  // Takes the file that is at the path now as the one to watch.
  void Reset();
  // Whether the path still leads to the same file, and the file is no shorter than it was.
  bool IsIntact() const;
  // Notes the size after the owner's own writes. Returns false if the path no longer leads to the
  // same file.
  bool Follow();

  bool is_empty() const { return !known_ || known_->st_size == 0; }

 private:
  std::optional<struct stat> Stat() const;
  bool IsSameFile(const std::optional<struct stat>& found) const;

  const std::filesystem::path path_;
  std::optional<struct stat> known_;  // Unset until the owner has made the file.
};

}  // namespace pinnace::api_server
