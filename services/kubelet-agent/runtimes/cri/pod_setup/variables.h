#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "services/kubelet-agent/runtimes/cri/pod_setup/pod_inputs.h"

// A container's environment, and the $(NAME) references to it.
namespace pinnace::kubelet_agent {

// The most that a container's variables, or its command line, may come to. It is about what Linux
// lets a process start with.
inline constexpr size_t kMaxExpandedBytes = size_t{2} << 20;

// Returns the container's environment. Its sources, from weakest to strongest, are Services,
// envFrom in order, and env in order. A value may refer to the variables that come before it.
absl::StatusOr<KeyValues> VariablesOf(const v1::Container& container, const PodInputs& inputs);

struct Expansion {
  std::string text;
  std::vector<std::string> without_value;  // The names that were unknown or empty.
};

// Replaces each $(NAME) that is known, and $$ with $. It stops once the text has passed
// kMaxExpandedBytes, which the caller must check.
Expansion ExpandVariables(absl::string_view text, const KeyValues& variables);

}  // namespace pinnace::kubelet_agent
