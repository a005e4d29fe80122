#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "libs/base/command_line.h"

namespace pinnace::cli {

// How a command line names a container: `web` or `pod/web`, with -n and -c.
struct ContainerOptions {
  std::vector<std::string> words;
  std::string ns;
  std::string container;

  void AddTo(Command& command);

  // Fills in a LogsRequest or an ExecStart.
  template <typename Request>
  absl::Status Fill(Request& request) const {
    const absl::StatusOr<std::string> pod = PodName();
    if (!pod.ok()) return pod.status();
    request.set_pod(*pod);
    request.set_namespace_(ns);
    request.set_container(container);
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<std::string> PodName() const;
};

}  // namespace pinnace::cli
