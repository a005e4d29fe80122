#include "tools/pinnace/explain/scheduler_config.h"

#include "tools/pinnace/local/cluster_folder.h"
#include "tools/pinnace/objects/output.h"

namespace pinnace {
namespace {

scheduling::Config DefaultSchedulerConfig() {
  return {.profiles = {scheduling::ProfileConfig::Default()}};
}

}  // namespace

absl::StatusOr<scheduling::Config> SchedulerConfigOfCluster(const std::filesystem::path& folder) {
  const std::string stored = ClusterFolder(folder).Load().value_or(Settings()).scheduler_config;
  if (stored.empty()) return DefaultSchedulerConfig();
  return scheduling::ReadConfig(stored, "the cluster's scheduler configuration");
}

absl::StatusOr<scheduling::Config> SchedulerConfigInFile(const std::string& path) {
  if (path.empty()) return DefaultSchedulerConfig();
  absl::StatusOr<scheduling::Config> config = scheduling::ReadConfigFile(path);
  if (config.ok()) PrintWarnings(config->warnings);
  return config;
}

}  // namespace pinnace
