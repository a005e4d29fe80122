#pragma once

#include <memory>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>
#include <openssl/types.h>

namespace pinnace::http {

// The settings of a TLS client, with the certificates that it trusts.
using Trust = std::shared_ptr<SSL_CTX>;

// Trusts each certificate of `ca_bundle`, which is in PEM, whether or not it is a root. If the
// bundle is empty, trusts the system's authorities, which SSL_CERT_FILE and SSL_CERT_DIR may name.
absl::StatusOr<Trust> LoadTrust(absl::string_view ca_bundle);

}  // namespace pinnace::http
