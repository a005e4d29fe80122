#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

namespace pinnace::kubelet_agent {

// Returns the OCI process for `command`, made from the runtime spec of its container. Both are
// JSON. All but the arguments and the terminal is kept, so the command has no right that the
// container lacks.
absl::StatusOr<std::string> CommandSpec(absl::string_view container_spec,
                                        const std::vector<std::string>& command, bool tty);

}  // namespace pinnace::kubelet_agent
