#pragma once

#include <filesystem>
#include <memory>

#include <absl/status/statusor.h>

#include "libs/base/executor.h"
#include "services/api-server/journal/sqlite/file_watch.h"

namespace pinnace::api_server {

// An api-server's --data folder, which it holds locked against other api-servers.
class DataFolder {
 public:
  // Makes the folder if need be, and locks it.
  static absl::StatusOr<std::unique_ptr<DataFolder>> Claim(const std::filesystem::path& path);

  explicit DataFolder(std::filesystem::path path);
  DataFolder(const DataFolder&) = delete;
  DataFolder& operator=(const DataFolder&) = delete;
  ~DataFolder();

  // Makes and locks the folder again, if it was deleted or emptied. Fails if the folder above it
  // has gone too, since the whole cluster was then deleted, and another may be in its place.
  absl::Status Reclaim();

  // Returns the path of cluster.db, which may be a link.
  std::filesystem::path entry() const;
  // Returns the path to which entry() leads. SQLite keeps its log beside this file.
  const std::filesystem::path& database() const { return database_; }

 private:
  absl::Status Lock();

  const std::filesystem::path path_;
  std::filesystem::path database_;
  int parent_fd_ = -1;  // Held open so that the inode that `parent_watch_` knows is not reused.
  FileWatch parent_watch_;
  Handle lock_;
  FileWatch lock_watch_;
};

}  // namespace pinnace::api_server
