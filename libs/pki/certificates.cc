#include "libs/pki/certificates.h"

#include <algorithm>
#include <array>
#include <ctime>
#include <memory>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/functional/function_ref.h>
#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>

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

// A certificate is valid from this long before it was made, for machines whose clocks lag.
constexpr absl::Duration kBackdating = absl::Hours(24);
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

// Checks the result of an OpenSSL call that fails only when memory or the system's randomness does.
void Must(bool succeeded) {
  if (!succeeded) Die("OpenSSL failed while making a key or certificate");
}

Bio BioOver(absl::string_view text) {
  return Bio(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

Certificate ParseCertificate(absl::string_view pem) {
  if (pem.empty()) return nullptr;
  return Certificate(PEM_read_bio_X509(BioOver(pem).get(), nullptr, nullptr, nullptr));
}

Key ParseKey(absl::string_view pem) {
  if (pem.empty()) return nullptr;
  char no_passphrase[] = "";  // Without a passphrase, OpenSSL would prompt for one.
  return Key(PEM_read_bio_PrivateKey(BioOver(pem).get(), nullptr, nullptr, no_passphrase));
}

Key ParsePublicKey(absl::string_view pem) {
  if (pem.empty()) return nullptr;
  char no_passphrase[] = "";
  return Key(PEM_read_bio_PUBKEY(BioOver(pem).get(), nullptr, nullptr, no_passphrase));
}

std::string TextOf(const Bio& bio) {
  char* data = nullptr;
  const size_t size = BIO_get_mem_data(bio.get(), &data);
  return {data, size};
}

std::string ToPem(X509* certificate) {
  const Bio pem(BIO_new(BIO_s_mem()));
  Must(PEM_write_bio_X509(pem.get(), certificate));
  return TextOf(pem);
}

std::string ToPem(EVP_PKEY* key) {
  const Bio pem(BIO_new(BIO_s_mem()));
  Must(PEM_write_bio_PrivateKey(pem.get(), key, nullptr, nullptr, 0, nullptr, nullptr));
  return TextOf(pem);
}

absl::Time TimeOf(const ASN1_TIME* time) {
  std::tm parts{};
  ASN1_TIME_to_tm(time, &parts);
  return absl::FromTM(parts, absl::UTCTimeZone());
}

absl::Duration LifetimeOf(X509* certificate) {
  return TimeOf(X509_get0_notAfter(certificate)) - TimeOf(X509_get0_notBefore(certificate)) -
         kBackdating;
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
  Must(extension != nullptr);
  Must(X509_add_ext(certificate, extension, /*loc=*/-1));
  X509_EXTENSION_free(extension);
}

// Returns a certificate that is not yet signed. If `issuer` is null, the certificate is its own
// issuer.
Certificate NewCertificate(absl::string_view common_name, EVP_PKEY* key, X509* issuer,
                           absl::Duration lifetime) {
  Certificate result(X509_new());
  X509* certificate = result.get();
  if (issuer == nullptr) issuer = certificate;
  Must(X509_set_version(certificate, X509_VERSION_3));
  Must(X509_set_pubkey(certificate, key));

  const auto random = SecretBytes<16>();
  const std::unique_ptr<BIGNUM, FreeWith<BN_free>> serial(
      BN_bin2bn(random.data(), random.size(), nullptr));
  Must(BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(certificate)));

  time_t now = time(nullptr);
  Must(X509_time_adj(X509_getm_notBefore(certificate), -absl::ToInt64Seconds(kBackdating), &now));
  Must(X509_time_adj(X509_getm_notAfter(certificate), absl::ToInt64Seconds(lifetime), &now));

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
  if (name == nullptr) return false;
  return sk_GENERAL_NAME_push(names, name) > 0;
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
    const bool is_ip_address = AddName(names.get(), GEN_IPADD, host);
    if (!is_ip_address) Must(AddName(names.get(), GEN_DNS, host));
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
      if (name.empty() || !absl::c_all_of(name, absl::ascii_isgraph)) {
        return absl::InvalidArgumentError(
            absl::StrCat("a certificate cannot hold the name \"", Printable(name),
                         "\": it must be ASCII, with no spaces, and not empty"));
      }
    }
  }
  return absl::OkStatus();
}

// Returns a signed certificate in PEM. Before it is signed, `finish` adds its alternative names and
// its extended key usage.
absl::StatusOr<std::string> SignLeaf(
    const KeyPair& authority, const std::string& name, EVP_PKEY* key, absl::Duration lifetime,
    absl::FunctionRef<absl::Status(X509* certificate, X509* issuer, EVP_PKEY* issuer_key)> finish) {
  const Certificate issuer = ParseCertificate(authority.certificate);
  const Key issuer_key = ParseKey(authority.key);
  if (!issuer || !issuer_key || X509_check_private_key(issuer.get(), issuer_key.get()) != 1 ||
      X509_get0_subject_key_id(issuer.get()) == nullptr) {
    return absl::InvalidArgumentError(
        "the certificate authority is damaged, or its key and certificate do not match");
  }
  const Certificate result = NewCertificate(name, key, issuer.get(), lifetime);
  X509* certificate = result.get();
  AddExtension(certificate, issuer.get(), NID_basic_constraints, "critical,CA:FALSE");
  AddExtension(certificate, issuer.get(), NID_key_usage, "critical,digitalSignature");
  if (absl::Status status = finish(certificate, issuer.get(), issuer_key.get()); !status.ok()) {
    return status;
  }
  Must(X509_sign(certificate, issuer_key.get(), EVP_sha256()) > 0);
  if (i2d_X509(certificate, nullptr) > kMaxCertificateBytes) {
    return absl::InvalidArgumentError(
        "the node names are too long for one certificate: give the agent fewer nodes");
  }
  return ToPem(certificate);
}

absl::StatusOr<std::string> CertifyKey(const KeyPair& authority, EVP_PKEY* key,
                                       const Identity& identity,
                                       const std::vector<std::string>& hosts,
                                       absl::Duration lifetime) {
  if (absl::Status status = CheckSubject(identity, hosts); !status.ok()) return status;
  const auto add_names_and_usage = [&](X509* certificate, X509* issuer, EVP_PKEY* /*issuer_key*/) {
    const char* usage = hosts.empty() ? "clientAuth" : "clientAuth,serverAuth";
    AddExtension(certificate, issuer, NID_ext_key_usage, usage);
    AddAlternativeNames(certificate, identity, hosts);
    return absl::OkStatus();
  };
  return SignLeaf(authority, identity.name, key, lifetime, add_names_and_usage);
}

}  // namespace

absl::StatusOr<KeyPair> MakeAuthority() {
  const Key key = NewKey();
  // Distinct names keep two clusters' authorities apart in one trust store.
  const auto tag = SecretBytes<4>();
  const std::string name =
      "Pinnace CA " +
      absl::BytesToHexString({reinterpret_cast<const char*>(tag.data()), tag.size()});
  const Certificate result =
      NewCertificate(name, key.get(), /*issuer=*/nullptr, kAuthorityLifetime);
  X509* certificate = result.get();
  AddExtension(certificate, certificate, NID_basic_constraints, "critical,CA:TRUE,pathlen:0");
  AddExtension(certificate, certificate, NID_key_usage, "critical,keyCertSign,cRLSign");
  Must(X509_sign(certificate, key.get(), EVP_sha256()) > 0);
  return KeyPair{ToPem(certificate), ToPem(key.get())};
}

absl::StatusOr<KeyPair> IssueCertificate(const KeyPair& authority, const Identity& identity,
                                         const std::vector<std::string>& hosts,
                                         absl::Duration lifetime) {
  const Key key = NewKey();
  absl::StatusOr<std::string> certificate =
      CertifyKey(authority, key.get(), identity, hosts, lifetime);
  if (!certificate.ok()) return certificate.status();
  return KeyPair{*std::move(certificate), ToPem(key.get())};
}

NewKeys MakeKeys() {
  const Key key = NewKey();
  const Bio public_pem(BIO_new(BIO_s_mem()));
  Must(PEM_write_bio_PUBKEY(public_pem.get(), key.get()));
  return {ToPem(key.get()), TextOf(public_pem)};
}

absl::StatusOr<std::string> Certify(const KeyPair& authority, absl::string_view public_key,
                                    const Identity& identity, const std::vector<std::string>& hosts,
                                    absl::Duration lifetime) {
  const Key key = ParsePublicKey(public_key);
  if (!key || EVP_PKEY_is_a(key.get(), "EC") != 1) {
    return absl::InvalidArgumentError("public_key: not an elliptic-curve public key in PEM");
  }
  return CertifyKey(authority, key.get(), identity, hosts, lifetime);
}

absl::StatusOr<std::string> RenewCertificate(const KeyPair& authority,
                                             absl::string_view certificate) {
  const absl::StatusOr<Identity> identity = IdentityOf(certificate);
  if (!identity.ok()) return identity.status();
  const Certificate old = ParseCertificate(certificate);
  EVP_PKEY* key = X509_get0_pubkey(old.get());
  if (key == nullptr) return absl::InvalidArgumentError("the certificate has no usable key");
  const auto copy_names_and_usage = [&old](X509* renewed, X509* /*issuer*/, EVP_PKEY* issuer_key) {
    const bool is_ours = X509_verify(old.get(), issuer_key) == 1;
    const bool has_expired = X509_cmp_current_time(X509_get0_notAfter(old.get())) <= 0;
    if (!is_ours || has_expired) {
      return absl::PermissionDeniedError("the certificate has expired, or is not of this cluster");
    }
    for (const int nid : {NID_ext_key_usage, NID_subject_alt_name}) {
      const int position = X509_get_ext_by_NID(old.get(), nid, /*lastpos=*/-1);
      if (position < 0) continue;
      Must(X509_add_ext(renewed, X509_get_ext(old.get(), position), /*loc=*/-1));
    }
    return absl::OkStatus();
  };
  const absl::Duration lifetime =
      std::clamp(LifetimeOf(old.get()), absl::Seconds(1), kAuthorityLifetime);
  return SignLeaf(authority, identity->name, key, lifetime, copy_names_and_usage);
}

absl::Time RenewalTime(absl::string_view certificate) {
  const Certificate parsed = ParseCertificate(certificate);
  if (!parsed) return absl::InfiniteFuture();
  return TimeOf(X509_get0_notAfter(parsed.get())) - LifetimeOf(parsed.get()) / 3;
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
  absl::c_sort(identity.nodes);
  return identity;
}

bool IsCertificate(absl::string_view pem) { return ParseCertificate(pem) != nullptr; }

bool KeyMatchesCertificate(const KeyPair& pair) {
  const Certificate certificate = ParseCertificate(pair.certificate);
  const Key key = ParseKey(pair.key);
  return certificate && key && X509_check_private_key(certificate.get(), key.get()) == 1;
}

}  // namespace pinnace
