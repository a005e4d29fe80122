#pragma once

#include <filesystem>
#include <string>
#include <utility>

#include <absl/status/statusor.h>

#include "libs/api/well_known.h"
#include "libs/rpc/certificates.h"

namespace pinnace {

// A cluster's lasting secrets, its certificate authority and its administrator's token, from which
// everyone's credentials are made.
class Authority {
 public:
  // Reads them from `folder`, where it first makes them if there are none.
  static absl::StatusOr<Authority> Open(const std::filesystem::path& folder);

  // Writes the --credentials folder of one process. Each may serve on loopback.
  absl::Status Equip(const Identity& identity, const std::filesystem::path& folder) const;

  // Writes what a Connection and kubectl need to reach the api-server. Each address is HOST:PORT.
  absl::Status WriteClientFiles(const std::string& grpc_address, const std::string& https_address,
                                const std::filesystem::path& folder) const;

 private:
  explicit Authority(Credentials secrets) : secrets_(std::move(secrets)) {}

  Credentials secrets_;
};

}  // namespace pinnace
