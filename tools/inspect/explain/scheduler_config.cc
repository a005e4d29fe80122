#include "tools/inspect/explain/scheduler_config.h"

#include "tools/local/cluster/cluster_folder.h"
#include "tools/pinnace/objects/output.h"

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

absl::StatusOr<scheduler::Config> SchedulerConfigInFile(const std::string& path) {
  if (path.empty()) return DefaultSchedulerConfig();
  absl::StatusOr<scheduler::Config> config = scheduler::ReadConfigFile(path);
  if (config.ok()) cli::PrintWarnings(config->warnings);
  return config;
}

}  // namespace pinnace::inspect
