#include "libs/http/tls_session.h"

#include <algorithm>
#include <array>
#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

namespace pinnace::http {
namespace {

constexpr size_t kRecordBytes = 16 << 10;

// Makes `ssl` accept only a certificate for `name`, and returns false if it cannot.
bool ExpectServer(SSL* ssl, const std::string& name) {
  // To OpenSSL, no name means any host, and a leading dot any host of a domain.
  if (name.empty() || name.front() == '.') return false;
  X509_VERIFY_PARAM* checks = SSL_get0_param(ssl);
  if (X509_VERIFY_PARAM_set1_ip_asc(checks, name.c_str()) == 1) return true;
  return X509_VERIFY_PARAM_set1_host(checks, name.data(), name.size()) == 1 &&
         SSL_set_tlsext_host_name(ssl, name.c_str()) == 1;
}

// Says what is wrong with a certificate. The usual faults are in Go's words, which users search
// for.
std::string CertificateFault(int code, absl::string_view server_name) {
  switch (code) {
    case X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT:
    case X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN:
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT:
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY:
    case X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE:
    case X509_V_ERR_CERT_SIGNATURE_FAILURE:
      return "certificate signed by unknown authority";
    case X509_V_ERR_CERT_HAS_EXPIRED:
    case X509_V_ERR_CERT_NOT_YET_VALID:
      return "certificate has expired or is not yet valid";
    case X509_V_ERR_HOSTNAME_MISMATCH:
    case X509_V_ERR_IP_ADDRESS_MISMATCH:
      return absl::StrCat("certificate is not valid for ", server_name);
    default:
      return X509_verify_cert_error_string(code);
  }
}

}  // namespace

TlsSession::TlsSession(const Trust& trust, absl::string_view server_name)
    : server_name_(absl::StripSuffix(server_name, ".")), ssl_(SSL_new(trust.get()), SSL_free) {
  SSL_set_bio(ssl_.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  checks_name_ = ExpectServer(ssl_.get(), server_name_);
  SSL_connect(ssl_.get());
}

void TlsSession::Send(std::string plaintext) {
  if (unsent_.empty()) {
    unsent_ = std::move(plaintext);
  } else {
    unsent_ += plaintext;
  }
  EncryptUnsent();
}

absl::StatusOr<std::string> TlsSession::Receive(absl::string_view ciphertext) {
  if (!checks_name_) {
    return absl::InvalidArgumentError(absl::StrCat("tls: invalid server name ", server_name_));
  }
  BIO* incoming = SSL_get_rbio(ssl_.get());
  if (BIO_number_written(incoming) == 0 && absl::StartsWith(ciphertext, "HTTP/")) {
    return absl::UnavailableError("http: server gave HTTP response to HTTPS client");
  }
  ERR_clear_error();
  BIO_write(incoming, ciphertext.data(), static_cast<int>(ciphertext.size()));

  // Reading also carries the handshake on.
  std::string plaintext;
  std::array<char, kRecordBytes> record;
  size_t size = 0;
  while (SSL_read_ex(ssl_.get(), record.data(), record.size(), &size) == 1) {
    plaintext.append(record.data(), size);
  }
  const int why = SSL_get_error(ssl_.get(), 0);
  if (why != SSL_ERROR_WANT_READ && why != SSL_ERROR_ZERO_RETURN) return Failure();
  EncryptUnsent();
  return plaintext;
}

std::string TlsSession::TakeOutgoing() {
  CollectOutgoing();
  return std::exchange(outgoing_, {});
}

bool TlsSession::closed() const {
  return (SSL_get_shutdown(ssl_.get()) & SSL_RECEIVED_SHUTDOWN) != 0;
}

// This goes a record at a time, since OpenSSL's buffer would never shrink again.
void TlsSession::EncryptUnsent() {
  if (SSL_is_init_finished(ssl_.get()) != 1) return;
  const std::string plaintext = std::exchange(unsent_, {});
  for (size_t start = 0; start < plaintext.size(); start += kRecordBytes) {
    const size_t size = std::min(kRecordBytes, plaintext.size() - start);
    SSL_write(ssl_.get(), plaintext.data() + start, static_cast<int>(size));
    CollectOutgoing();
  }
}

void TlsSession::CollectOutgoing() {
  BIO* written = SSL_get_wbio(ssl_.get());
  const size_t start = outgoing_.size();
  const size_t size = BIO_ctrl_pending(written);
  if (size == 0) return;
  outgoing_.resize(start + size);
  BIO_read(written, outgoing_.data() + start, static_cast<int>(size));
}

absl::Status TlsSession::Failure() const {
  const int verdict = static_cast<int>(SSL_get_verify_result(ssl_.get()));
  if (verdict != X509_V_OK) {
    return absl::UnavailableError(absl::StrCat("tls: failed to verify certificate: x509: ",
                                               CertificateFault(verdict, server_name_)));
  }
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  return absl::UnavailableError(absl::StrCat("tls: ", reason == nullptr ? "failure" : reason));
}

}  // namespace pinnace::http
