#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <optional>
#include <utility>

namespace pinnace::api_server {

// Tells whether another program has deleted, replaced or cut a file. Each call is one stat().
// Keep the file open, or a new file may get its inode.
class FileWatch {
 public:
  explicit FileWatch(std::filesystem::path path) : path_(std::move(path)) {}

  // Takes the file as it is now for the right one.
  void Reset();
  // Whether it is the same file, and no shorter than it was.
  bool IsIntact() const;
  // Notes the size after the owner's own writes. False if it is no longer the same file.
  bool Follow();

  bool is_empty() const { return !known_ || known_->st_size == 0; }

 private:
  std::optional<struct stat> Look() const;
  bool IsSameFile(const std::optional<struct stat>& found) const;

  const std::filesystem::path path_;
  std::optional<struct stat> known_;  // Nothing while the owner has yet to make the file.
};

}  // namespace pinnace::api_server
