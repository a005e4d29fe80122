#pragma once

#include <sys/types.h>

#include <cstddef>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace pinnace::cli {

// The archive that `docker save` writes, read as it comes. No shell is involved.
class DockerSave {
 public:
  static constexpr size_t kPartBytes = 1 << 20;

  DockerSave() = default;
  // Kills Docker's client if it is still running.
  ~DockerSave();
  DockerSave(const DockerSave&) = delete;
  DockerSave& operator=(const DockerSave&) = delete;

  absl::Status Start(const std::vector<std::string>& images);
  // Blocks for the next part. It is empty once Docker has succeeded.
  absl::StatusOr<std::string> Next();

 private:
  absl::Status AwaitExit();

  pid_t pid_ = 0;
  int output_ = -1;
  int complaints_ = -1;  // A file in memory, so Docker never waits for it to be read.
};

}  // namespace pinnace::cli
