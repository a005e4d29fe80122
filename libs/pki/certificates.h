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

// A certificate and its private key, both in PEM.
struct KeyPair {
  std::string certificate;
  std::string key;
};

// Makes a new, self-signed certificate authority.
absl::StatusOr<KeyPair> MakeAuthority();

// Makes a key and a certificate for `identity`. Any certificate can identify a client. One with
// `hosts`, which are DNS names or IP addresses, can also serve at those hosts.
absl::StatusOr<KeyPair> IssueCertificate(const KeyPair& authority, const Identity& identity,
                                         const std::vector<std::string>& hosts = {},
                                         absl::Duration lifetime = kCertificateLifetime);

// MakeKeys() and Certify() do the work of IssueCertificate() in two steps, so that the private key
// need not leave its machine. Both keys are in PEM.
struct NewKeys {
  std::string private_key;
  std::string public_key;
};
NewKeys MakeKeys();
absl::StatusOr<std::string> Certify(const KeyPair& authority, absl::string_view public_key,
                                    const Identity& identity, const std::vector<std::string>& hosts,
                                    absl::Duration lifetime = kCertificateLifetime);

// Returns a certificate with the same names, key and lifetime, counted from now. Fails unless
// `authority` issued `certificate` and it has not expired.
absl::StatusOr<std::string> RenewCertificate(const KeyPair& authority,
                                             absl::string_view certificate);
// Returns the time at which two thirds of a certificate's lifetime will have passed.
absl::Time RenewalTime(absl::string_view certificate);

// Returns the identity that a certificate claims. This function does not verify the certificate:
// the TLS handshake does that.
absl::StatusOr<Identity> IdentityOf(absl::string_view certificate);

bool IsCertificate(absl::string_view pem);
bool KeyMatchesCertificate(const KeyPair& pair);

}  // namespace pinnace
