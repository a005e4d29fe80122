#pragma once

#include <sys/types.h>

#include <cstddef>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace pinnace::local {

// The archive that `docker save` writes, read as it comes. No shell is involved.
class DockerSave {
 public:
  static constexpr size_t kPartBytes = 1 << 20;

  DockerSave() = default;
  // Kills Docker's client if it is still running.
  ~DockerSave();
  DockerSave(const DockerSave&) = delete;
  DockerSave& operator=(const DockerSave&) = delete;

  // Starts `docker save` for the images. Call it once, before Next().
  absl::Status Start(const std::vector<std::string>& images);
  // Blocks for the next part of the archive. The part is empty once Docker has succeeded.
  absl::StatusOr<std::string> Next();

 private:
  absl::Status AwaitExit();

  pid_t pid_ = 0;    // 0 before Docker starts, and after it has ended.
  int output_ = -1;  // The pipe from Docker's standard output.
  int errors_ = -1;  // Docker's standard error: a file in memory, so that a write never waits.
};

}  // namespace pinnace::local
