#pragma once

#include <string>

#include <absl/status/status.h>

#include "tools/local/cluster/authority.h"

// Credentials for a process or a client on another machine, as `pinnace credentials` makes them.
namespace pinnace::local {

// The roles besides the three services of the control plane, whose roles are their names.
inline constexpr char kAgentRole[] = "agent";
inline constexpr char kEtcdRole[] = "etcd";
inline constexpr char kClientRole[] = "client";

struct CredentialsRequest {
  std::string role;
  std::string authority;  // The folder of the cluster's secrets.
  std::string output;     // The folder to write.
  std::string name;       // The process's name, or an agent's node. Empty for the name of the role.
  std::string servers;    // For a client: the api-servers' gRPC addresses.
  std::string https_server;  // For a client: one api-server's HTTPS address.
  Authority::CertificateOptions certificate{.durability = Durability::kLasting};
};

// Refuses a request that is malformed, or that would overwrite an authority's key or another
// cluster's credentials. It writes nothing, so call it before Authority::Open().
absl::Status CheckCredentialsRequest(const CredentialsRequest& request);

// Writes the folder `request.output`.
absl::Status IssueRoleCredentials(const Authority& authority, const CredentialsRequest& request);

}  // namespace pinnace::local
