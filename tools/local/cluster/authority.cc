#include "tools/local/cluster/authority.h"

#include <system_error>
#include <vector>

#include <absl/strings/escaping.h>

#include "libs/base/files.h"
#include "tools/local/client_files.h"
#include "tools/local/cluster/kubeconfig_file.h"

namespace pinnace::local {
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

bool Authority::Exists(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(folder, ignored) && !fs::is_empty(folder, ignored);
}

absl::StatusOr<Authority> Authority::Open(const fs::path& folder) {
  if (!Exists(folder)) {
    // Without any slash at its end, so that the draft is beside it and not in it.
    if (absl::Status status = MakeSecrets((folder / "").parent_path()); !status.ok()) return status;
  }
  absl::StatusOr<Credentials> secrets = ReadCredentials(folder);
  if (!secrets.ok()) return secrets.status();
  if (secrets->own.certificate != secrets->ca) {
    return absl::InvalidArgumentError(folder.string() +
                                      " holds a process's credentials, not an authority");
  }
  return Authority(folder, *std::move(secrets));
}

absl::Status Authority::Equip(const Identity& identity, const fs::path& folder,
                              const Terms& terms) const {
  std::vector<std::string> hosts = UsualHosts(identity);
  hosts.insert(hosts.end(), terms.hosts.begin(), terms.hosts.end());
  absl::StatusOr<KeyPair> own = IssueCertificate(secrets_.own, identity, hosts, terms.lifetime);
  if (!own.ok()) return own.status();
  Credentials credentials{.ca = secrets_.ca, .own = *own};
  if (identity.role == Identity::Role::kApiServer) {
    credentials.token = secrets_.token;
    credentials.ca_key = secrets_.own.key;
  }
  return WriteCredentials(folder, credentials, terms.durability);
}

absl::Status Authority::EquipForEtcd(const std::string& name, const fs::path& folder,
                                     const Terms& terms) const {
  const absl::StatusOr<Authority> etcd = Open(folder_ / "etcd");
  if (!etcd.ok()) return etcd.status();
  return etcd->Equip({Identity::Role::kAdmin, name}, folder,
                     {terms.hosts, kAuthorityLifetime, terms.durability});
}

absl::Status Authority::WriteClientFiles(const std::string& grpc_addresses,
                                         const std::string& https_address,
                                         const fs::path& folder) const {
  absl::Status status = WriteIfChanged(folder / kCaFile, secrets_.ca, 0644);
  status.Update(WriteIfChanged(folder / kTokenFile, secrets_.token + "\n", 0600));
  const std::string first = grpc_addresses.substr(0, grpc_addresses.find(','));
  if (std::error_code ignored; first == grpc_addresses) {
    fs::remove(folder / kAddressesFile, ignored);
  } else {
    status.Update(WriteIfChanged(folder / kAddressesFile, grpc_addresses + "\n", 0644));
  }
  status.Update(WriteIfChanged(folder / kAddressFile, first + "\n", 0644));
  // A kubeconfig that still works keeps what kubectl has set in it, such as a namespace.
  const HttpsAccess access = {.server = "https://" + https_address,
                              .ca_data = absl::Base64Escape(secrets_.ca),
                              .token = secrets_.token};
  if (ReadHttpsAccess(folder).value_or(HttpsAccess()) != access) {
    status.Update(WriteIfChanged(folder / kKubeconfigFile, FormatKubeconfig(access), 0600));
  }
  return status;
}

}  // namespace pinnace::local
