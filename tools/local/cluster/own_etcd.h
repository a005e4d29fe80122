#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "tools/local/settings.h"

// The three members of etcd that `pinnace up --ha` runs, on loopback and with TLS.
namespace pinnace::local {

// `last`, with ports if it has none. The program is the one named, or else the last one, or else
// the etcd on the PATH.
absl::StatusOr<EtcdSettings> PlanOwnEtcd(EtcdSettings last, const std::string& program);

std::vector<std::string> EtcdCommand(const EtcdSettings& etcd, size_t member,
                                     const std::filesystem::path& data,
                                     const std::filesystem::path& credentials);

}  // namespace pinnace::local
