#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <absl/status/status.h>

namespace pinnace::local {

struct ComposeOptions {
  std::string authority;     // The folder of the cluster's lasting secrets.
  std::string credentials;   // The folder that gets a subfolder for each service.
  std::string grpc_address;  // Where clients reach gRPC: HOST:PORT, or several with commas.
  std::string https_address;
  std::vector<std::string> nodes;  // Each node has an agent of its own.
  bool ha = false;  // Whether there are two of each service, and three members of etcd.
};

// Prepares a start of docker-compose.yml: writes each service's credentials, and leaves a client's
// files in `client_folder`. It makes the authority at the first start.
absl::Status InitCompose(const std::filesystem::path& client_folder, const ComposeOptions& options);

}  // namespace pinnace::local
