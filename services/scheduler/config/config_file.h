#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "services/scheduler/profile.h"

namespace pinnace::scheduler {

struct Config {
  std::vector<ProfileConfig> profiles;  // There is at least one.
  std::vector<std::string> warnings;
  std::string json;  // The file as JSON, which ReadConfig() reads to the same profiles.
};

// Reads a KubeSchedulerConfiguration, v1 or v1beta3, in YAML or JSON. The error has a line for each
// problem:
//
//   config.yaml:9: profiles[0].plugins.score.enabled[0].name: Invalid value: "NodeAfinity": there
//   is no such plugin; did you mean "NodeAffinity"?
absl::StatusOr<Config> ReadConfig(absl::string_view text, absl::string_view source);
absl::StatusOr<Config> ReadConfigFile(const std::string& path);

}  // namespace pinnace::scheduler
