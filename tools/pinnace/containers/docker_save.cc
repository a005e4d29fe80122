#include "tools/pinnace/containers/docker_save.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

namespace pinnace::cli {
namespace {

constexpr size_t kMaxComplaintBytes = 4096;

}  // namespace

DockerSave::~DockerSave() {
  if (pid_ != 0) {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  for (const int descriptor : {output_, complaints_}) {
    if (descriptor >= 0) close(descriptor);
  }
}

absl::Status DockerSave::Start(const std::vector<std::string>& images) {
  std::array<int, 2> ends{};
  complaints_ = memfd_create("docker-errors", MFD_CLOEXEC);
  if (complaints_ < 0 || pipe2(ends.data(), O_CLOEXEC) != 0) {
    return absl::ErrnoToStatus(errno, "cannot run docker");
  }
  output_ = ends[0];

  std::vector<std::string> command = {"docker", "save", "--"};
  command.insert(command.end(), images.begin(), images.end());
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, complaints_, STDERR_FILENO);
  const int error = posix_spawnp(&pid_, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error == 0) return absl::OkStatus();
  pid_ = 0;
  if (error != ENOENT) return absl::ErrnoToStatus(error, "cannot run docker");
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
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  if (status == 0) return absl::OkStatus();
  std::string text(kMaxComplaintBytes, '\0');
  text.resize(std::max<ssize_t>(pread(complaints_, text.data(), text.size(), 0), 0));
  return absl::FailedPreconditionError(
      absl::StrCat("`docker save` failed: ", absl::StripAsciiWhitespace(text),
                   "\nDocker must be running, and `docker images` must list each image"));
}

}  // namespace pinnace::cli
