#pragma once

#include <cstddef>
#include <map>
#include <string>

#include <absl/status/status.h>

#include "tools/local/cluster/cluster_folder.h"
#include "tools/local/settings.h"

namespace pinnace::local {

// Finds in the api-servers' logs why one of them could not start. libs/contracts/server_errors.h
// has the words that it looks for.
//
//   const StartupErrorFinder startup_errors(folder, settings);
//   if (!launcher.RunApiServers(settings).ok()) status = startup_errors.Find();
class StartupErrorFinder {
 public:
  // Only what is logged from now on is searched.
  StartupErrorFinder(ClusterFolder folder, const Settings& settings);

  // Returns an error whose first line is the cause, or OK if no api-server has logged one.
  absl::Status Find() const;

 private:
  const ClusterFolder folder_;
  std::map<std::string, size_t> old_log_sizes_;  // By the name of the api-server.
};

}  // namespace pinnace::local
