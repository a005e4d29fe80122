#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>

#include "libs/object/well_known.h"
#include "libs/pki/credentials.h"

namespace pinnace::local {

// The subfolder for etcd in the authority's folder, and in an api-server's credentials.
inline constexpr char kEtcdCredentialsFolder[] = "etcd";

// A cluster's lasting secrets, its certificate authority and its administrator's token, from which
// everyone's credentials are made.
class Authority {
 public:
  // Reads them from `folder`, where it first makes them if there are none.
  static absl::StatusOr<Authority> Open(const std::filesystem::path& folder);
  static bool Exists(const std::filesystem::path& folder);

  struct Terms {
    std::vector<std::string> hosts;  // At which it may serve, besides loopback.
    absl::Duration lifetime = kCertificateLifetime;
    Durability durability = Durability::kRemadeAtStart;
  };
  // Writes the --credentials folder of one process.
  absl::Status Equip(const Identity& identity, const std::filesystem::path& folder,
                     const Terms& terms) const;
  // Writes those of a member of etcd or of its client. etcd admits any certificate of its
  // authority, so that is another one than the cluster's. They last as long as it does.
  absl::Status EquipForEtcd(const std::string& name, const std::filesystem::path& folder,
                            const Terms& terms) const;

  // Writes what a Connection and kubectl need. Each address is HOST:PORT, and those for gRPC may be
  // several, with commas.
  absl::Status WriteClientFiles(const std::string& grpc_addresses, const std::string& https_address,
                                const std::filesystem::path& folder) const;

 private:
  Authority(std::filesystem::path folder, Credentials secrets)
      : folder_(std::move(folder)), secrets_(std::move(secrets)) {}

  std::filesystem::path folder_;
  Credentials secrets_;
};

}  // namespace pinnace::local
