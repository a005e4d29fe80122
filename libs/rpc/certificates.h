#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/base/files.h"
#include "libs/client/identity.h"

// A cluster has one certificate authority, and each component a certificate that says who it is.
//
//   absl::StatusOr<KeyPair> authority = MakeAuthority();
//   absl::StatusOr<KeyPair> own = IssueCertificate(*authority, {Role::kScheduler, "scheduler"});
//   WriteCredentials(folder, {.ca = authority->certificate, .own = *own});
//
// Keys are ECDSA P-256. Certificates last ten years and pass strict X.509 verification. An identity
// is spelled as URIs among the subject's alternative names: urn:pinnace:role:agent,
// urn:pinnace:name:agent-1, and urn:pinnace:node:node-1 for each node.
namespace pinnace {

inline constexpr size_t kMaxNodesPerCertificate = 500;

// Both in PEM.
struct KeyPair {
  std::string certificate;
  std::string key;
};

absl::StatusOr<KeyPair> MakeAuthority();

// Any certificate can identify a client. With `hosts`, which are DNS names or IP addresses, it can
// also serve at those.
absl::StatusOr<KeyPair> IssueCertificate(const KeyPair& authority, const Identity& identity,
                                         const std::vector<std::string>& hosts = {});

// What a certificate claims. Whether to believe it is for the TLS handshake to say.
absl::StatusOr<Identity> IdentityOf(absl::string_view certificate);

// 256 secret bits, in hexadecimal.
std::string MakeToken();

// Takes the same time wherever the two differ. An empty `expected` matches nothing.
bool TokenMatches(absl::string_view presented, absl::string_view expected);

// What a process needs to take part in a cluster, and the files of a folder that holds it.
struct Credentials {
  std::string ca;     // ca.crt
  KeyPair own;        // tls.crt and tls.key
  std::string token;  // admin.token: the administrator's bearer token. Most folders have none.
};

absl::StatusOr<Credentials> ReadCredentials(const std::filesystem::path& folder);
// The key and the token are readable by their owner only.
absl::Status WriteCredentials(const std::filesystem::path& folder, const Credentials& credentials,
                              Durability durability = Durability::kLasting);

}  // namespace pinnace
