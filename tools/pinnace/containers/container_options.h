#pragma once

#include <string>
#include <vector>

#include <absl/status/status.h>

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
    request.set_namespace_(ns);
    request.set_container(container);
    return ReadPodName(*request.mutable_pod());
  }

 private:
  absl::Status ReadPodName(std::string& name) const;
};

}  // namespace pinnace::cli
