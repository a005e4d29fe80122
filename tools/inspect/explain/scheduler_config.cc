#include "tools/inspect/explain/scheduler_config.h"

#include "tools/local/cluster/cluster_folder.h"

namespace pinnace::inspect {
namespace {

scheduler::Config DefaultSchedulerConfig() {
  return {.profiles = {scheduler::ProfileConfig::Default()}};
}

}  // namespace

absl::StatusOr<scheduler::Config> SchedulerConfigOfCluster(const std::filesystem::path& folder) {
  const std::string stored =
      local::ClusterFolder(folder).Load().value_or(local::Settings()).scheduler_config;
  if (stored.empty()) return DefaultSchedulerConfig();
  return scheduler::ReadConfig(stored, "the cluster's scheduler configuration");
}

absl::StatusOr<scheduler::Config> SchedulerConfigInFile(const std::string& path,
                                                        const WarningHandler& warn) {
  if (path.empty()) return DefaultSchedulerConfig();
  absl::StatusOr<scheduler::Config> config = scheduler::ReadConfigFile(path);
  if (config.ok()) warn(config->warnings);
  return config;
}

}  // namespace pinnace::inspect
