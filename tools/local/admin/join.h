#pragma once

#include <filesystem>
#include <string>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

// How another machine becomes a node: the administrator makes a token, and the machine trades the
// token for its certificate.
namespace pinnace::local {

struct JoinTokenOptions {
  std::string node;  // The one node that the token's holder may become.
  // The api-servers' addresses as the new machine reaches them. Empty for those in the folder.
  std::string servers;
  absl::Duration valid_for = absl::Hours(1);
};

// Asks the cluster in `folder` for a ticket, and returns it as a token of one word that also holds
// the servers' addresses and the cluster's CA.
absl::StatusOr<std::string> MakeJoinToken(const std::filesystem::path& folder,
                                          const JoinTokenOptions& options);

struct JoinedNode {
  std::string name;
  std::string servers;  // The value for the agent's --server.
};

// Makes a key, trades the token for its certificate, and writes both to `credentials_folder`.
absl::StatusOr<JoinedNode> JoinCluster(const std::string& token,
                                       const std::filesystem::path& credentials_folder);

}  // namespace pinnace::local
