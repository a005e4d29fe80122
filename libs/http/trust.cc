#include "libs/http/trust.h"

#include <cstdlib>

#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

namespace pinnace::http {
namespace {

// Where distributions keep their authorities. A statically linked OpenSSL knows only the place on
// the system that built it.
constexpr const char* kSystemBundles[] = {
    "/etc/ssl/certs/ca-certificates.crt",  // Debian, Ubuntu, Arch
    "/etc/pki/tls/certs/ca-bundle.crt",    // Fedora, RHEL
    "/etc/ssl/ca-bundle.pem",              // openSUSE
    "/etc/ssl/cert.pem",                   // Alpine
};

void AddSystemAuthorities(SSL_CTX* context) {
  SSL_CTX_set_default_verify_dir(context);
  if (std::getenv("SSL_CERT_FILE") != nullptr) {
    SSL_CTX_set_default_verify_file(context);
    return;
  }
  for (const char* bundle : kSystemBundles) {
    if (SSL_CTX_load_verify_file(context, bundle) == 1) return;
  }
}

// Returns whether `pem` has any certificate.
bool AddCertificates(SSL_CTX* context, absl::string_view pem) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> input(
      BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  // OpenSSL would otherwise ask the terminal for the password of a block that claims to have one.
  const auto no_password = [](char*, int, int, void*) { return -1; };
  bool added = false;
  while (X509* certificate = PEM_read_bio_X509(input.get(), nullptr, no_password, nullptr)) {
    added |= X509_STORE_add_cert(SSL_CTX_get_cert_store(context), certificate) == 1;
    X509_free(certificate);
  }
  return added;
}

}  // namespace

absl::StatusOr<Trust> LoadTrust(absl::string_view ca_bundle) {
  Trust trust(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
  if (trust == nullptr) return absl::InternalError("tls: cannot set up OpenSSL");
  SSL_CTX_set_min_proto_version(trust.get(), TLS1_2_VERSION);
  SSL_CTX_set_options(trust.get(), SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_verify(trust.get(), SSL_VERIFY_PEER, nullptr);
  // As in Go, a chain may end at any trusted certificate, and a common name names no host.
  X509_VERIFY_PARAM* checks = SSL_CTX_get0_param(trust.get());
  X509_VERIFY_PARAM_set_flags(checks, X509_V_FLAG_PARTIAL_CHAIN);
  X509_VERIFY_PARAM_set_hostflags(
      checks, X509_CHECK_FLAG_NEVER_CHECK_SUBJECT | X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);

  if (ca_bundle.empty()) {
    AddSystemAuthorities(trust.get());
  } else if (!AddCertificates(trust.get(), ca_bundle)) {
    return absl::InvalidArgumentError(
        "unable to load root certificates: unable to parse bytes as PEM block");
  }
  return trust;
}

}  // namespace pinnace::http
