#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "tools/local/settings.h"

// The three members of etcd that `pinnace up --ha` runs, on loopback and with TLS.
namespace pinnace::local {

// Returns the cluster's `previous` settings, with free ports if they have none. The program is
// `program`, or if that is empty the previous program, or else the etcd on the PATH.
absl::StatusOr<EtcdSettings> PlanOwnEtcd(const EtcdSettings& previous, const std::string& program,
                                         const Ports& api_server_ports);

// Returns the command line of the member with that index.
std::vector<std::string> EtcdCommand(const EtcdSettings& etcd, size_t member,
                                     const std::filesystem::path& data,
                                     const std::filesystem::path& credentials);

}  // namespace pinnace::local
