#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/base/files.h"
#include "libs/pki/certificates.h"

namespace pinnace {

// Returns 256 secret bits, in hexadecimal.
std::string MakeToken();

// Compares two tokens, in a time that does not depend on where they differ. An empty `expected`
// matches nothing.
bool TokenMatches(absl::string_view presented, absl::string_view expected);

// Returns the names at which any component with that identity may serve.
std::vector<std::string> DefaultServingHosts(const Identity& identity);

// What a process needs to take part in a cluster, and the files of a folder that holds it.
struct Credentials {
  std::string ca;  // ca.crt
  KeyPair own;     // tls.crt and tls.key
  // Only an api-server's folder has the token and the CA's key.
  std::string token;   // admin.token: the administrator's bearer token.
  std::string ca_key;  // ca.key: with it, nodes can join and certificates are renewed.
};

inline constexpr char kOwnCertificateFile[] = "tls.crt";

absl::StatusOr<Credentials> ReadCredentials(const std::filesystem::path& folder);
// Writes a file for each part that is not empty. The keys and the token are readable by their owner
// only.
absl::Status WriteCredentials(const std::filesystem::path& folder, const Credentials& credentials,
                              Durability durability = Durability::kLasting);

}  // namespace pinnace
