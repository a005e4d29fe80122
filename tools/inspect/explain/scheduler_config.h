#pragma once

#include <filesystem>
#include <string>

#include <absl/status/statusor.h>

#include "services/scheduler/config/config_file.h"
#include "tools/inspect/warnings.h"

namespace pinnace::inspect {

// Returns the configuration that `pinnace up` was given for the cluster in `folder`, or the default
// one.
absl::StatusOr<scheduler::Config> SchedulerConfigOfCluster(const std::filesystem::path& folder);

// Returns the configuration in the file, and passes its warnings to `warn`. An empty path stands
// for the default configuration.
absl::StatusOr<scheduler::Config> SchedulerConfigInFile(const std::string& path,
                                                        const WarningHandler& warn);

}  // namespace pinnace::inspect
