#include "tools/pinnace/local/authority.h"

#include <system_error>
#include <vector>

#include <absl/strings/escaping.h>

#include "libs/api/node_agent.h"
#include "libs/api/scheduler_service.h"
#include "libs/base/files.h"
#include "tools/pinnace/connection.h"
#include "tools/pinnace/local/kubeconfig_file.h"

namespace pinnace {
namespace {

namespace fs = std::filesystem;

// The folder appears whole or not at all.
absl::Status MakeSecrets(const fs::path& folder) {
  absl::StatusOr<KeyPair> pair = MakeAuthority();
  if (!pair.ok()) return pair.status();
  const fs::path draft = folder.string() + ".new";
  absl::Status status =
      WriteCredentials(draft, {.ca = pair->certificate, .own = *pair, .token = MakeToken()});
  if (!status.ok()) return status;
  std::error_code error;
  fs::rename(draft, folder, error);
  return absl::ErrnoToStatus(error.value(), folder.string());
}

absl::Status WriteIfChanged(const fs::path& path, const std::string& content, unsigned mode) {
  if (ReadFile(path).value_or("") == content) return absl::OkStatus();
  return WriteFile(path, content, mode, Durability::kRemadeAtStart);
}

}  // namespace

absl::StatusOr<Authority> Authority::Open(const fs::path& folder) {
  if (std::error_code ignored; !fs::exists(folder, ignored)) {
    if (absl::Status status = MakeSecrets(folder); !status.ok()) return status;
  }
  absl::StatusOr<Credentials> secrets = ReadCredentials(folder);
  if (!secrets.ok()) return secrets.status();
  return Authority(*std::move(secrets));
}

absl::Status Authority::Equip(const Identity& identity, const fs::path& folder) const {
  // An agent serves as NODE.node.pinnace, so that it cannot pass for whatever else is
  // called as its node is. One with several nodes simulates them, and is never dialled.
  const bool is_api_server = identity.role == Identity::Role::kApiServer;
  std::vector<std::string> hosts = {"localhost", "127.0.0.1"};
  if (is_api_server) hosts.push_back(identity.name);
  if (identity.role == Identity::Role::kScheduler) hosts.emplace_back(kSchedulerServerName);
  if (identity.nodes.size() == 1) hosts.push_back(AgentServerName(identity.nodes.front()));
  absl::StatusOr<KeyPair> own = IssueCertificate(secrets_.own, identity, hosts);
  if (!own.ok()) return own.status();
  return WriteCredentials(
      folder, {.ca = secrets_.ca, .own = *own, .token = is_api_server ? secrets_.token : ""},
      Durability::kRemadeAtStart);
}

absl::Status Authority::WriteClientFiles(const std::string& grpc_address,
                                         const std::string& https_address,
                                         const fs::path& folder) const {
  absl::Status status = WriteIfChanged(folder / kCaFile, secrets_.ca, 0644);
  status.Update(WriteIfChanged(folder / kTokenFile, secrets_.token + "\n", 0600));
  status.Update(WriteIfChanged(folder / kAddressFile, grpc_address + "\n", 0644));
  // A kubeconfig that still works keeps what kubectl has set in it, such as a namespace.
  const HttpsAccess access = {.server = "https://" + https_address,
                              .ca_data = absl::Base64Escape(secrets_.ca),
                              .token = secrets_.token};
  if (ReadHttpsAccess(folder).value_or(HttpsAccess()) != access) {
    status.Update(WriteIfChanged(folder / kKubeconfigFile, FormatKubeconfig(access), 0600));
  }
  return status;
}

}  // namespace pinnace
