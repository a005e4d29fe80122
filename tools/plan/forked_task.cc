#include "tools/plan/forked_task.h"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>

namespace pinnace::plan {
namespace {

// Writes `text` to the descriptor, and ends the child without running the parent's destructors.
[[noreturn]] void WriteAndExit(int descriptor, const std::string& text) {
  std::FILE* out = fdopen(descriptor, "w");
  if (out == nullptr) _exit(1);
  if (std::fwrite(text.data(), 1, text.size(), out) != text.size()) _exit(1);
  _exit(std::fclose(out) == 0 ? 0 : 1);
}

}  // namespace

ForkedTask::ForkedTask(absl::FunctionRef<std::string()> work) {
  int ends[2] = {-1, -1};
  if (pipe(ends) == 0) pid_ = fork();
  const auto [read_end, write_end] = ends;
  if (pid_ == 0) WriteAndExit(write_end, work());
  close(write_end);
  output_ = read_end;
}

std::string ForkedTask::Join() const {
  std::string text;
  std::array<char, 1 << 16> block{};
  while (true) {
    const ssize_t size = TEMP_FAILURE_RETRY(read(output_, block.data(), block.size()));
    if (size <= 0) break;
    text.append(block.data(), size);
  }
  close(output_);
  if (pid_ > 0) TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
  return text;
}

}  // namespace pinnace::plan
