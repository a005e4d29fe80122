#include "services/api-server/journal/sqlite/file_watch.h"

namespace pinnace::api_server {

void FileWatch::Reset() { known_ = Stat(); }

bool FileWatch::IsIntact() const {
  if (!known_) return true;
  const std::optional<struct stat> found = Stat();
  return found && IsSameFile(found) && found->st_size >= known_->st_size;
}

bool FileWatch::Follow() {
  const std::optional<struct stat> found = Stat();
  if (!IsSameFile(found)) return false;
  known_ = found;
  return true;
}

std::optional<struct stat> FileWatch::Stat() const {
  struct stat found = {};
  if (stat(path_.c_str(), &found) != 0) return std::nullopt;
  return found;
}

bool FileWatch::IsSameFile(const std::optional<struct stat>& found) const {
  if (!known_) return true;
  return found && found->st_dev == known_->st_dev && found->st_ino == known_->st_ino;
}

}  // namespace pinnace::api_server
