#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "libs/client/identity.h"

// A cluster has one certificate authority, and each component a certificate that says who it is.
//
//   absl::StatusOr<KeyPair> authority = MakeAuthority();
//   absl::StatusOr<KeyPair> own = IssueCertificate(*authority, {Role::kScheduler, "scheduler"});
//
// Keys are ECDSA P-256. The authority lasts ten years. Certificates pass strict X.509 verification.
// An identity is spelled as URIs among the subject's alternative names: urn:pinnace:role:agent,
// urn:pinnace:name:agent-1, and urn:pinnace:node:node-1 for each node.
namespace pinnace {

inline constexpr size_t kMaxNodesPerCertificate = 500;
inline constexpr absl::Duration kCertificateLifetime = absl::Hours(365 * 24);
inline constexpr absl::Duration kAuthorityLifetime = absl::Hours(3650 * 24);

// Both in PEM.
struct KeyPair {
  std::string certificate;
  std::string key;
};

absl::StatusOr<KeyPair> MakeAuthority();

// Any certificate can identify a client. With `hosts`, which are DNS names or IP addresses, it can
// also serve at those.
absl::StatusOr<KeyPair> IssueCertificate(const KeyPair& authority, const Identity& identity,
                                         const std::vector<std::string>& hosts = {},
                                         absl::Duration lifetime = kCertificateLifetime);

// The same in two steps, so that the private key need not travel.
struct NewKeys {
  std::string private_key;
  std::string public_key;
};
NewKeys MakeKeys();
absl::StatusOr<std::string> Certify(const KeyPair& authority, absl::string_view public_key,
                                    const Identity& identity, const std::vector<std::string>& hosts,
                                    absl::Duration lifetime = kCertificateLifetime);

// The same names and key, for as long again from now. Only for one that `authority` issued.
absl::StatusOr<std::string> RenewCertificate(const KeyPair& authority,
                                             absl::string_view certificate);
// When two thirds of its life will have passed.
absl::Time RenewalTime(absl::string_view certificate);

// What a certificate claims. Whether to believe it is for the TLS handshake to say.
absl::StatusOr<Identity> IdentityOf(absl::string_view certificate);

bool IsCertificate(absl::string_view pem);
bool KeyMatchesCertificate(const KeyPair& pair);

}  // namespace pinnace
