#include "tools/local/admin/docker_save.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "libs/base/spawn.h"

namespace pinnace::local {
namespace {

constexpr size_t kMaxDockerErrorBytes = 4096;

}  // namespace

DockerSave::~DockerSave() {
  if (pid_ != 0) KillChild(pid_);
  for (const int descriptor : {output_, errors_}) {
    if (descriptor >= 0) close(descriptor);
  }
}

absl::Status DockerSave::Start(const std::vector<std::string>& images) {
  std::array<int, 2> ends{};
  errors_ = memfd_create("docker-errors", MFD_CLOEXEC);
  if (errors_ < 0) return absl::ErrnoToStatus(errno, "cannot run docker");
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return absl::ErrnoToStatus(errno, "cannot run docker");
  const auto [read_end, write_end] = ends;
  output_ = read_end;

  std::vector<std::string> command = {"docker", "save", "--"};
  command.insert(command.end(), images.begin(), images.end());
  const SpawnResult docker = Spawn(std::move(command), {.output = write_end, .errors = errors_});
  close(write_end);
  pid_ = docker.child;
  if (docker.error == 0) return absl::OkStatus();
  if (docker.error != ENOENT) return absl::ErrnoToStatus(docker.error, "cannot run docker");
  return absl::FailedPreconditionError(
      "there is no `docker` on the PATH; images are loaded from Docker, so install it first");
}

absl::StatusOr<std::string> DockerSave::Next() {
  std::string part(kPartBytes, '\0');
  size_t filled = 0;
  while (pid_ != 0 && filled < part.size()) {
    const ssize_t count = read(output_, &part[filled], part.size() - filled);
    if (count > 0) {
      filled += count;
    } else if (count == 0) {
      if (absl::Status status = AwaitExit(); !status.ok()) return status;
    } else if (errno != EINTR) {
      return absl::ErrnoToStatus(errno, "cannot read from docker");
    }
  }
  part.resize(filled);
  return part;
}

absl::Status DockerSave::AwaitExit() {
  const bool succeeded = WaitForChild(pid_);
  pid_ = 0;
  if (succeeded) return absl::OkStatus();
  std::string text(kMaxDockerErrorBytes, '\0');
  const ssize_t count = pread(errors_, text.data(), text.size(), /*offset=*/0);
  text.resize(std::max<ssize_t>(count, 0));
  return absl::FailedPreconditionError(
      absl::StrCat("`docker save` failed: ", absl::StripAsciiWhitespace(text),
                   "\nDocker must be running, and `docker images` must list each image"));
}

}  // namespace pinnace::local
