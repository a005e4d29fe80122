#include "libs/rpc/certificates.h"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <openssl/crypto.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>

#include "libs/base/files.h"
#include "libs/base/log.h"
#include "libs/base/text.h"

namespace pinnace {
namespace {

using Role = Identity::Role;

constexpr std::pair<Role, absl::string_view> kRoleNames[] = {
    {Role::kAdmin, "admin"},
    {Role::kApiServer, "api-server"},
    {Role::kControllerManager, "controller-manager"},
    {Role::kScheduler, "scheduler"},
    {Role::kAgent, "agent"},
};

constexpr absl::string_view kRolePrefix = "urn:pinnace:role:";
constexpr absl::string_view kNamePrefix = "urn:pinnace:name:";
constexpr absl::string_view kNodePrefix = "urn:pinnace:node:";

constexpr int kLifetimeDays = 3650;
constexpr size_t kMaxCommonNameBytes = 64;
// OpenSSL refuses a handshake whose certificates pass 100 KiB.
constexpr int kMaxCertificateBytes = 90 << 10;

template <auto Free>
struct FreeWith {
  template <typename T>
  void operator()(T* pointer) const {
    Free(pointer);
  }
};
using Bio = std::unique_ptr<BIO, FreeWith<BIO_free>>;
using Certificate = std::unique_ptr<X509, FreeWith<X509_free>>;
using Key = std::unique_ptr<EVP_PKEY, FreeWith<EVP_PKEY_free>>;
using Names = std::unique_ptr<GENERAL_NAMES, FreeWith<GENERAL_NAMES_free>>;

// For calls that fail only when memory or the system's randomness does.
void Must(bool succeeded) {
  if (!succeeded) Die("OpenSSL failed while making a key, certificate or token");
}

Bio Reading(absl::string_view text) {
  return Bio(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

Certificate ParseCertificate(absl::string_view pem) {
  if (pem.empty()) return nullptr;
  return Certificate(PEM_read_bio_X509(Reading(pem).get(), nullptr, nullptr, nullptr));
}

Key ParseKey(absl::string_view pem) {
  if (pem.empty()) return nullptr;
  char no_passphrase[] = "";  // Or else OpenSSL would prompt for one.
  return Key(PEM_read_bio_PrivateKey(Reading(pem).get(), nullptr, nullptr, no_passphrase));
}

std::string TextOf(const Bio& bio) {
  char* data = nullptr;
  const size_t size = BIO_get_mem_data(bio.get(), &data);
  return {data, size};
}

KeyPair ToPem(X509* certificate, EVP_PKEY* key) {
  const Bio certificate_pem(BIO_new(BIO_s_mem()));
  const Bio key_pem(BIO_new(BIO_s_mem()));
  Must(PEM_write_bio_X509(certificate_pem.get(), certificate));
  Must(PEM_write_bio_PrivateKey(key_pem.get(), key, nullptr, nullptr, 0, nullptr, nullptr));
  return {TextOf(certificate_pem), TextOf(key_pem)};
}

Key NewKey() {
  Key key(EVP_EC_gen("P-256"));
  Must(key != nullptr);
  return key;
}

template <size_t N>
std::array<unsigned char, N> SecretBytes() {
  std::array<unsigned char, N> bytes;
  Must(RAND_bytes(bytes.data(), N) == 1);
  return bytes;
}

void AddExtension(X509* certificate, X509* issuer, int nid, const char* value) {
  X509V3_CTX context;
  X509V3_set_ctx(&context, issuer, certificate, nullptr, nullptr, 0);
  X509_EXTENSION* extension = X509V3_EXT_conf_nid(nullptr, &context, nid, value);
  Must(extension != nullptr && X509_add_ext(certificate, extension, -1));
  X509_EXTENSION_free(extension);
}

// Not yet signed. Without an issuer, it is its own.
Certificate NewCertificate(absl::string_view common_name, EVP_PKEY* key, X509* issuer) {
  Certificate result(X509_new());
  X509* certificate = result.get();
  if (issuer == nullptr) issuer = certificate;
  Must(X509_set_version(certificate, X509_VERSION_3) && X509_set_pubkey(certificate, key));

  const auto random = SecretBytes<16>();
  const std::unique_ptr<BIGNUM, FreeWith<BN_free>> serial(
      BN_bin2bn(random.data(), random.size(), nullptr));
  Must(BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(certificate)));

  // Valid since yesterday, for machines whose clocks lag.
  Must(X509_time_adj_ex(X509_getm_notBefore(certificate), -1, 0, nullptr));
  Must(X509_time_adj_ex(X509_getm_notAfter(certificate), kLifetimeDays, 0, nullptr));

  common_name = Truncate(common_name, kMaxCommonNameBytes);
  Must(X509_NAME_add_entry_by_NID(X509_get_subject_name(certificate), NID_commonName, MBSTRING_UTF8,
                                  reinterpret_cast<const unsigned char*>(common_name.data()),
                                  static_cast<int>(common_name.size()), -1, 0));
  Must(X509_set_issuer_name(certificate, X509_get_subject_name(issuer)));
  AddExtension(certificate, issuer, NID_subject_key_identifier, "hash");
  AddExtension(certificate, issuer, NID_authority_key_identifier, "keyid:always");
  return result;
}

bool AddName(GENERAL_NAMES* names, int type, const std::string& value) {
  GENERAL_NAME* name = a2i_GENERAL_NAME(nullptr, nullptr, nullptr, type, value.c_str(), 0);
  return name != nullptr && sk_GENERAL_NAME_push(names, name) > 0;
}

absl::string_view NameOf(Role role) {
  for (const auto& [known, name] : kRoleNames) {
    if (known == role) return name;
  }
  return {};
}

Role RoleNamed(absl::string_view name) {
  for (const auto& [role, known] : kRoleNames) {
    if (known == name) return role;
  }
  return Role::kAnonymous;
}

void AddAlternativeNames(X509* certificate, const Identity& identity,
                         const std::vector<std::string>& hosts) {
  const Names names(GENERAL_NAMES_new());
  for (const std::string& host : hosts) {
    Must(AddName(names.get(), GEN_IPADD, host) || AddName(names.get(), GEN_DNS, host));
  }
  Must(AddName(names.get(), GEN_URI, absl::StrCat(kRolePrefix, NameOf(identity.role))));
  Must(AddName(names.get(), GEN_URI, absl::StrCat(kNamePrefix, identity.name)));
  for (const std::string& node : identity.nodes) {
    Must(AddName(names.get(), GEN_URI, absl::StrCat(kNodePrefix, node)));
  }
  Must(X509_add1_ext_i2d(certificate, NID_subject_alt_name, names.get(), 0, 0) == 1);
}

absl::Status CheckSubject(const Identity& identity, const std::vector<std::string>& hosts) {
  if (identity.role == Role::kAnonymous) {
    return absl::InvalidArgumentError("a certificate needs a role");
  }
  if (identity.nodes.size() > kMaxNodesPerCertificate) {
    return absl::InvalidArgumentError(absl::StrCat("a certificate can name at most ",
                                                   kMaxNodesPerCertificate, " nodes, not ",
                                                   identity.nodes.size()));
  }
  for (const auto& names : {std::vector{identity.name}, identity.nodes, hosts}) {
    for (const std::string& name : names) {
      if (name.empty() || !std::all_of(name.begin(), name.end(), absl::ascii_isgraph)) {
        return absl::InvalidArgumentError(
            absl::StrCat("a certificate cannot hold the name \"", Printable(name),
                         "\": it must be ASCII, with no spaces, and not empty"));
      }
    }
  }
  return absl::OkStatus();
}

absl::Status CheckCredentials(const Credentials& credentials, const std::filesystem::path& folder) {
  const auto error = [&](const char* file, absl::string_view problem) {
    return absl::InvalidArgumentError(absl::StrCat((folder / file).string(), ": ", problem));
  };
  if (!ParseCertificate(credentials.ca)) return error("ca.crt", "not a PEM certificate");
  const Certificate certificate = ParseCertificate(credentials.own.certificate);
  if (!certificate) return error("tls.crt", "not a PEM certificate");
  const Key key = ParseKey(credentials.own.key);
  if (!key || X509_check_private_key(certificate.get(), key.get()) != 1) {
    return error("tls.key", "not the private key of tls.crt");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<KeyPair> MakeAuthority() {
  const Key key = NewKey();
  // Distinct names keep two clusters' authorities apart in one trust store.
  const Certificate result =
      NewCertificate(absl::StrCat("Pinnace CA ", MakeToken().substr(0, 8)), key.get(), nullptr);
  X509* certificate = result.get();
  AddExtension(certificate, certificate, NID_basic_constraints, "critical,CA:TRUE,pathlen:0");
  AddExtension(certificate, certificate, NID_key_usage, "critical,keyCertSign,cRLSign");
  Must(X509_sign(certificate, key.get(), EVP_sha256()) > 0);
  return ToPem(certificate, key.get());
}

absl::StatusOr<KeyPair> IssueCertificate(const KeyPair& authority, const Identity& identity,
                                         const std::vector<std::string>& hosts) {
  if (absl::Status status = CheckSubject(identity, hosts); !status.ok()) return status;
  const Certificate issuer = ParseCertificate(authority.certificate);
  const Key issuer_key = ParseKey(authority.key);
  if (!issuer || !issuer_key || X509_check_private_key(issuer.get(), issuer_key.get()) != 1 ||
      X509_get0_subject_key_id(issuer.get()) == nullptr) {
    return absl::InvalidArgumentError(
        "the certificate authority is damaged, or its key and certificate do not match");
  }
  const Key key = NewKey();
  const Certificate result = NewCertificate(identity.name, key.get(), issuer.get());
  X509* certificate = result.get();
  AddExtension(certificate, issuer.get(), NID_basic_constraints, "critical,CA:FALSE");
  AddExtension(certificate, issuer.get(), NID_key_usage, "critical,digitalSignature");
  AddExtension(certificate, issuer.get(), NID_ext_key_usage,
               hosts.empty() ? "clientAuth" : "clientAuth,serverAuth");
  AddAlternativeNames(certificate, identity, hosts);
  Must(X509_sign(certificate, issuer_key.get(), EVP_sha256()) > 0);
  if (i2d_X509(certificate, nullptr) > kMaxCertificateBytes) {
    return absl::InvalidArgumentError(
        "the node names are too long for one certificate: give the agent fewer nodes");
  }
  return ToPem(certificate, key.get());
}

absl::StatusOr<Identity> IdentityOf(absl::string_view certificate) {
  const Certificate parsed = ParseCertificate(certificate);
  if (!parsed) return absl::InvalidArgumentError("not a PEM certificate");
  const Names names(static_cast<GENERAL_NAMES*>(
      X509_get_ext_d2i(parsed.get(), NID_subject_alt_name, nullptr, nullptr)));
  Identity identity;
  for (int i = 0; i < sk_GENERAL_NAME_num(names.get()); ++i) {
    const GENERAL_NAME* name = sk_GENERAL_NAME_value(names.get(), i);
    if (name->type != GEN_URI) continue;
    const ASN1_STRING* text = name->d.uniformResourceIdentifier;
    absl::string_view uri(reinterpret_cast<const char*>(ASN1_STRING_get0_data(text)),
                          ASN1_STRING_length(text));
    if (absl::ConsumePrefix(&uri, kRolePrefix)) {
      identity.role = RoleNamed(uri);
    } else if (absl::ConsumePrefix(&uri, kNamePrefix)) {
      identity.name = std::string(uri);
    } else if (absl::ConsumePrefix(&uri, kNodePrefix)) {
      identity.nodes.emplace_back(uri);
    }
  }
  if (identity.role == Role::kAnonymous) {
    return absl::InvalidArgumentError("the certificate names no role that this Pinnace knows");
  }
  std::sort(identity.nodes.begin(), identity.nodes.end());
  return identity;
}

std::string MakeToken() {
  const auto bytes = SecretBytes<32>();
  return absl::BytesToHexString({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

bool TokenMatches(absl::string_view presented, absl::string_view expected) {
  return !expected.empty() && presented.size() == expected.size() &&
         CRYPTO_memcmp(presented.data(), expected.data(), expected.size()) == 0;
}

absl::StatusOr<Credentials> ReadCredentials(const std::filesystem::path& folder) {
  Credentials credentials;
  std::vector<std::pair<const char*, std::string*>> files = {
      {"ca.crt", &credentials.ca},
      {"tls.crt", &credentials.own.certificate},
      {"tls.key", &credentials.own.key},
  };
  if (std::error_code ignored; std::filesystem::exists(folder / "admin.token", ignored)) {
    files.emplace_back("admin.token", &credentials.token);
  }
  for (const auto& [name, destination] : files) {
    absl::StatusOr<std::string> content = ReadFile(folder / name);
    if (!content.ok()) return content.status();
    *destination = *std::move(content);
  }
  absl::StripAsciiWhitespace(&credentials.token);
  if (absl::Status status = CheckCredentials(credentials, folder); !status.ok()) return status;
  return credentials;
}

absl::Status WriteCredentials(const std::filesystem::path& folder, const Credentials& credentials,
                              Durability durability) {
  absl::Status status = WriteFile(folder / "ca.crt", credentials.ca, 0644, durability);
  if (status.ok()) status = WriteFile(folder / "tls.key", credentials.own.key, 0600, durability);
  if (status.ok())
    status = WriteFile(folder / "tls.crt", credentials.own.certificate, 0644, durability);
  if (status.ok() && !credentials.token.empty()) {
    status = WriteFile(folder / "admin.token", credentials.token, 0600, durability);
  }
  return status;
}

}  // namespace pinnace
