#include "services/kubelet-agent/runtimes/cri/pod_setup/termination_message.h"

#include <algorithm>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "libs/base/text.h"
#include "libs/text/unicode.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/node_files.h"

namespace pinnace::kubelet_agent {
namespace {

// Returns the last 80 lines of a container's output, or the last 2 KiB if that is less.
std::string LastOutputIn(const std::filesystem::path& log) {
  constexpr size_t kLines = 80;
  constexpr size_t kBytes = 2048;
  constexpr size_t kWindow = 64 << 10;  // Several of the runtime's longest records.
  const std::string tail = TailOf(log, kWindow);
  std::vector<absl::string_view> records = absl::StrSplit(tail, '\n', absl::SkipEmpty());
  // The window may begin in the middle of a record.
  if (tail.size() == kWindow && !records.empty()) records.erase(records.begin());

  std::string output;
  const size_t first = records.size() - std::min(kLines, records.size());
  for (size_t i = first; i < records.size(); ++i) {
    // "TIME STREAM TAG TEXT", where the tag P says that the line goes on.
    const std::vector<absl::string_view> parts =
        absl::StrSplit(records[i], absl::MaxSplits(' ', 3));
    if (parts.size() != 4) continue;
    const bool is_partial = parts[2] == "P";
    absl::StrAppend(&output, parts[3], is_partial ? "" : "\n");
  }
  return output.substr(output.size() - std::min(kBytes, output.size()));
}

}  // namespace

std::string ReadTerminationMessage(const v1::PodSpec& spec, const v1::Container& container,
                                   const cri::ContainerStatus& status,
                                   const std::filesystem::path& file) {
  constexpr size_t kContainerBytes = 4 << 10;
  constexpr size_t kPodBytes = 12 << 10;
  std::string message = TailOf(file, kContainerBytes);
  if (message.empty() && status.exit_code() != 0 &&
      container.termination_message_policy() == "FallbackToLogsOnError") {
    message = LastOutputIn(status.log_path());
  }
  const auto containers =
      static_cast<size_t>(std::max(1, spec.init_containers_size() + spec.containers_size()));
  message = ReplaceInvalidUtf8(message);
  return std::string(Truncate(message, std::min(kContainerBytes, kPodBytes / containers)));
}

}  // namespace pinnace::kubelet_agent
