#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <absl/status/status.h>

// `pinnace node stop` and `start` in a cluster that `pinnace up` did not make, such as that of
// compose. Such a cluster's processes cannot be signalled from here, so the STOP fault is used.
namespace pinnace::local {

// Gives each node the STOP fault.
absl::Status StopForeignNodes(const std::filesystem::path& folder,
                              const std::vector<std::string>& names);
// Heals the nodes, and waits until they are Ready.
absl::Status StartForeignNodes(const std::filesystem::path& folder,
                               const std::vector<std::string>& names);

}  // namespace pinnace::local
