#include <string>
#include <vector>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <boost/json/parse.hpp>

#include "libs/catalog/kind_version.h"
#include "libs/kinds/common/metadata_validation.h"
#include "libs/kinds/common/table_columns.h"
#include "libs/kinds/common/typed_rules.h"
#include "libs/kinds/core/data_validation.h"
#include "libs/object/names.h"
#include "pinnace/v1/config.pb.h"

namespace pinnace {
namespace {

constexpr char kTlsSecret[] = "kubernetes.io/tls";
constexpr char kTlsCertificateKey[] = "tls.crt";
constexpr char kTlsPrivateKey[] = "tls.key";

// Returns the value of `key`, or an empty view if the map does not have it.
absl::string_view ValueAt(const StringMap& map, const std::string& key) {
  const auto found = map.find(key);
  return found == map.end() ? absl::string_view() : found->second;
}

bool RequireSecretKey(const v1::Secret& secret, const char* key, FieldErrors& errors) {
  if (secret.data().contains(key)) return true;
  errors.Required(FieldPath("data").Key(key),
                  absl::StrCat("a Secret of type ", secret.type(), " needs this key"));
  return false;
}

// Requires a key whose value is a JSON object. The error never quotes the secret value.
void RequireJsonSecretKey(const v1::Secret& secret, const char* key, FieldErrors& errors) {
  if (!RequireSecretKey(secret, key, errors)) return;
  boost::json::error_code error;
  const boost::json::value value = boost::json::parse(secret.data().at(key), error);
  if (error || !(value.is_object() || value.is_null())) {
    errors.Invalid(FieldPath("data").Key(key), "must be a JSON object");
  }
}

// Validates that a Secret of a well-known type has the keys that its type needs.
void ValidateSecretType(const v1::Secret& secret, FieldErrors& errors) {
  const std::string& type = secret.type();
  if (type == "kubernetes.io/service-account-token") {
    constexpr char kAccount[] = "kubernetes.io/service-account.name";
    ValidatePresent(ValueAt(secret.metadata().annotations(), kAccount),
                    FieldPath("metadata.annotations").Key(kAccount), errors);
  } else if (type == "kubernetes.io/dockercfg") {
    RequireJsonSecretKey(secret, ".dockercfg", errors);
  } else if (type == "kubernetes.io/dockerconfigjson") {
    RequireJsonSecretKey(secret, ".dockerconfigjson", errors);
  } else if (type == "kubernetes.io/basic-auth") {
    if (secret.data().contains("username") || secret.data().contains("password")) return;
    RequireSecretKey(secret, "username", errors);
    RequireSecretKey(secret, "password", errors);
  } else if (type == "kubernetes.io/ssh-auth") {
    constexpr char kKey[] = "ssh-privatekey";
    ValidatePresent(ValueAt(secret.data(), kKey), FieldPath("data").Key(kKey), errors);
  } else if (type == kTlsSecret) {
    RequireSecretKey(secret, kTlsCertificateKey, errors);
    RequireSecretKey(secret, kTlsPrivateKey, errors);
  }
}

class SecretRules final : public TypedRules<v1::Secret> {
  void SetDefaults(v1::Secret& secret) const override {
    if (secret.type().empty()) secret.set_type("Opaque");
    for (const auto& [key, value] : secret.string_data()) (*secret.mutable_data())[key] = value;
    secret.clear_string_data();
  }

  void Validate(const v1::Secret& secret, FieldErrors& errors) const override {
    ValidateMetadata(secret.metadata(), Scope::kNamespace, CheckDnsSubdomain, errors);
    const FieldPath data("data");
    if (ValidateDataKeys(secret.data(), data, errors) > kMaxDataBytes) {
      errors.TooLong(data, kMaxDataBytes);
    }
    ValidateSecretType(secret, errors);
  }

  void ValidateUpdate(const v1::Secret& secret, const v1::Secret& old,
                      FieldErrors& errors) const override {
    ValidateUnchanged(secret.type() == old.type(), FieldPath("type"), errors);
    if (!old.immutable()) return;
    ValidateImmutableData(secret.immutable(), "immutable", errors);
    ValidateImmutableData(SameData(secret.data(), old.data()), "data", errors);
  }

  void Warn(const v1::Secret& secret, std::vector<std::string>& warnings) const override {
    if (secret.type() != kTlsSecret) return;
    if (!absl::StrContains(ValueAt(secret.data(), kTlsCertificateKey), "BEGIN CERTIFICATE-----")) {
      warnings.emplace_back("data[tls.crt]: holds no certificate in PEM form");
    } else if (!absl::StrContains(ValueAt(secret.data(), kTlsPrivateKey), "PRIVATE KEY-----")) {
      warnings.emplace_back("data[tls.key]: holds no private key in PEM form");
    }
  }

  std::vector<Column> Columns() const override {
    return {kNameColumn, {"Type", "What the data is for."}, kDataColumn, kAgeColumn};
  }

  std::vector<std::string> Cells(const v1::Secret& secret, absl::Time now) const override {
    return {secret.metadata().name(), secret.type(), absl::StrCat(secret.data_size()),
            AgeCell(secret.metadata().creation_timestamp(), now)};
  }
};

}  // namespace

KindVersion ServeSecret() {
  static const SecretRules rules;
  return {
      .kind = kinds::kSecret,
      .rules = rules,
      .selectable_fields = {{"type", {v1::Secret::kTypeFieldNumber}}},
  };
}

}  // namespace pinnace
