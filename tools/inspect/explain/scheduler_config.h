#pragma once

#include <filesystem>
#include <string>

#include <absl/status/statusor.h>

#include "services/scheduler/config/config_file.h"

namespace pinnace::inspect {

// The configuration that `pinnace up` was given for the cluster in that folder, or the default one.
absl::StatusOr<scheduler::Config> SchedulerConfigOfCluster(const std::filesystem::path& folder);

// The configuration in that file, whose warnings are printed. An empty path gives the default one.
absl::StatusOr<scheduler::Config> SchedulerConfigInFile(const std::string& path);

}  // namespace pinnace::inspect
