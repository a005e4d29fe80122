// ConfigMap, Secret and ServiceAccount.

#include <string>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <boost/json/parse.hpp>

#include "libs/catalog/kind_version.h"
#include "libs/kinds/common/cells.h"
#include "libs/kinds/common/metadata.h"
#include "libs/kinds/common/typed_rules.h"
#include "libs/object/names.h"
#include "pinnace/v1/config.pb.h"

namespace pinnace {
namespace {

constexpr size_t kMaxDataBytes = size_t{1} << 20;

constexpr char kTlsSecret[] = "kubernetes.io/tls";
constexpr char kTlsCertificateKey[] = "tls.crt";
constexpr char kTlsPrivateKey[] = "tls.key";

constexpr Column kDataColumn{
    .name = "Data", .description = "How many keys it has.", .integer = true};

absl::string_view ValueAt(const StringMap& map, const std::string& key) {
  const auto found = map.find(key);
  return found == map.end() ? absl::string_view() : found->second;
}

// Returns the size of the values.
size_t ValidateDataKeys(const StringMap& data, const FieldPath& path, FieldErrors& errors) {
  size_t bytes = 0;
  for (const auto* entry : SortedEntries(data)) {
    ValidateText(entry->first, CheckDataKey, path.Key(entry->first), errors);
    bytes += entry->second.size();
  }
  return bytes;
}

bool SameData(const StringMap& a, const StringMap& b) {
  return a.size() == b.size() && absl::c_all_of(a, [&b](const auto& entry) {
           return b.contains(entry.first) && b.at(entry.first) == entry.second;
         });
}

void ValidateFrozen(bool unchanged, absl::string_view field, FieldErrors& errors) {
  if (unchanged) return;
  errors.Forbidden(FieldPath(field),
                   "field is immutable when `immutable` is set; delete the object and create it "
                   "again");
}

class ConfigMapKindRules final : public TypedRules<v1::ConfigMap> {
  void Check(const v1::ConfigMap& map, FieldErrors& errors) const override {
    ValidateMetadata(map.metadata(), Scope::kNamespace, CheckDnsSubdomain, errors);
    const FieldPath data("data");
    const size_t text_bytes = ValidateDataKeys(map.data(), data, errors);
    const size_t binary_bytes =
        ValidateDataKeys(map.binary_data(), FieldPath("binaryData"), errors);
    for (const auto* entry : SortedEntries(map.binary_data())) {
      if (!map.data().contains(entry->first)) continue;
      errors.Invalid(data.Key(entry->first), entry->first, "binaryData has this key too");
    }
    // That is how Kubernetes spells the path of the whole object.
    if (text_bytes + binary_bytes > kMaxDataBytes) errors.TooLong(FieldPath("[]"), kMaxDataBytes);
  }

  void CheckUpdate(const v1::ConfigMap& map, const v1::ConfigMap& old,
                   FieldErrors& errors) const override {
    ValidateMetadataUpdate(map.metadata(), old.metadata(), errors);
    if (!old.immutable()) return;
    ValidateFrozen(map.immutable(), "immutable", errors);
    ValidateFrozen(SameData(map.data(), old.data()), "data", errors);
    ValidateFrozen(SameData(map.binary_data(), old.binary_data()), "binaryData", errors);
  }

  std::vector<Column> Columns() const override { return {kNameColumn, kDataColumn, kAgeColumn}; }

  std::vector<std::string> Row(const v1::ConfigMap& map, absl::Time now) const override {
    return {map.metadata().name(), absl::StrCat(map.data_size() + map.binary_data_size()),
            AgeCell(map.metadata().creation_timestamp(), now)};
  }
};

bool RequireSecretKey(const v1::Secret& secret, const char* key, FieldErrors& errors) {
  if (secret.data().contains(key)) return true;
  errors.Required(FieldPath("data").Key(key),
                  absl::StrCat("a Secret of type ", secret.type(), " needs this key"));
  return false;
}

// The error never quotes the value.
void RequireJsonSecretKey(const v1::Secret& secret, const char* key, FieldErrors& errors) {
  if (!RequireSecretKey(secret, key, errors)) return;
  boost::json::error_code error;
  const boost::json::value value = boost::json::parse(secret.data().at(key), error);
  if (error || !(value.is_object() || value.is_null())) {
    errors.Invalid(FieldPath("data").Key(key), "must be a JSON object");
  }
}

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

class SecretKindRules final : public TypedRules<v1::Secret> {
  void Default(v1::Secret& secret) const override {
    if (secret.type().empty()) secret.set_type("Opaque");
    for (const auto& [key, value] : secret.string_data()) (*secret.mutable_data())[key] = value;
    secret.clear_string_data();
  }

  void Check(const v1::Secret& secret, FieldErrors& errors) const override {
    ValidateMetadata(secret.metadata(), Scope::kNamespace, CheckDnsSubdomain, errors);
    const FieldPath data("data");
    if (ValidateDataKeys(secret.data(), data, errors) > kMaxDataBytes) {
      errors.TooLong(data, kMaxDataBytes);
    }
    ValidateSecretType(secret, errors);
  }

  void CheckUpdate(const v1::Secret& secret, const v1::Secret& old,
                   FieldErrors& errors) const override {
    ValidateMetadataUpdate(secret.metadata(), old.metadata(), errors);
    ValidateUnchanged(secret.type() == old.type(), FieldPath("type"), errors);
    if (!old.immutable()) return;
    ValidateFrozen(secret.immutable(), "immutable", errors);
    ValidateFrozen(SameData(secret.data(), old.data()), "data", errors);
  }

  void Advise(const v1::Secret& secret, std::vector<std::string>& warnings) const override {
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

  std::vector<std::string> Row(const v1::Secret& secret, absl::Time now) const override {
    return {secret.metadata().name(), secret.type(), absl::StrCat(secret.data_size()),
            AgeCell(secret.metadata().creation_timestamp(), now)};
  }
};

void KeepOnlySecretNames(v1::ServiceAccount& account) {
  for (v1::ObjectReference& secret : *account.mutable_secrets()) {
    const std::string name = secret.name();
    secret.Clear();
    secret.set_name(name);
  }
}

class ServiceAccountKindRules final : public TypedRules<v1::ServiceAccount> {
  void Initialize(v1::ServiceAccount& account) const override { KeepOnlySecretNames(account); }
  void CarryOver(v1::ServiceAccount& account, const v1::ServiceAccount& /*old*/) const override {
    KeepOnlySecretNames(account);
  }

  void Check(const v1::ServiceAccount& account, FieldErrors& errors) const override {
    ValidateMetadata(account.metadata(), Scope::kNamespace, CheckDnsSubdomain, errors);
  }

  void CheckUpdate(const v1::ServiceAccount& account, const v1::ServiceAccount& old,
                   FieldErrors& errors) const override {
    ValidateMetadataUpdate(account.metadata(), old.metadata(), errors);
  }

  void Advise(const v1::ServiceAccount& account,
              std::vector<std::string>& warnings) const override {
    constexpr char kEnforce[] = "kubernetes.io/enforce-mountable-secrets";
    if (!account.metadata().annotations().contains(kEnforce)) return;
    warnings.push_back(absl::StrCat("metadata.annotations[", kEnforce,
                                    "]: deprecated; keep Secrets apart with namespaces instead"));
  }

  std::vector<Column> Columns() const override {
    return {kNameColumn,
            {.name = "Secrets", .description = "How many Secrets it lists.", .integer = true},
            kAgeColumn};
  }

  std::vector<std::string> Row(const v1::ServiceAccount& account, absl::Time now) const override {
    return {account.metadata().name(), absl::StrCat(account.secrets_size()),
            AgeCell(account.metadata().creation_timestamp(), now)};
  }
};

}  // namespace

KindVersion ServeConfigMap() {
  static const ConfigMapKindRules rules;
  return {
      .kind = kinds::kConfigMap,
      .rules = rules,
      .short_names = {"cm"},
  };
}

KindVersion ServeSecret() {
  static const SecretKindRules rules;
  return {
      .kind = kinds::kSecret,
      .rules = rules,
      .selectable_fields = {{"type", {v1::Secret::kTypeFieldNumber}}},
  };
}

KindVersion ServeServiceAccount() {
  static const ServiceAccountKindRules rules;
  return {
      .kind = kinds::kServiceAccount,
      .rules = rules,
      .short_names = {"sa"},
  };
}

}  // namespace pinnace
