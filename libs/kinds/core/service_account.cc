#include <string>
#include <vector>

#include <absl/strings/str_cat.h>

#include "libs/catalog/kind_version.h"
#include "libs/kinds/common/metadata_validation.h"
#include "libs/kinds/common/table_columns.h"
#include "libs/kinds/common/typed_rules.h"
#include "libs/object/names.h"
#include "pinnace/v1/config.pb.h"

namespace pinnace {
namespace {

// Clears every field but the name in the account's references to Secrets.
void KeepOnlySecretNames(v1::ServiceAccount& account) {
  for (v1::ObjectReference& secret : *account.mutable_secrets()) {
    const std::string name = secret.name();
    secret.Clear();
    secret.set_name(name);
  }
}

class ServiceAccountRules final : public TypedRules<v1::ServiceAccount> {
  void PrepareForCreate(v1::ServiceAccount& account) const override {
    KeepOnlySecretNames(account);
  }
  void PrepareForUpdate(v1::ServiceAccount& account,
                        const v1::ServiceAccount& /*old*/) const override {
    KeepOnlySecretNames(account);
  }

  void Validate(const v1::ServiceAccount& account, FieldErrors& errors) const override {
    ValidateMetadata(account.metadata(), Scope::kNamespace, CheckDnsSubdomain, errors);
  }

  void Warn(const v1::ServiceAccount& account, std::vector<std::string>& warnings) const override {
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

  std::vector<std::string> Cells(const v1::ServiceAccount& account, absl::Time now) const override {
    return {account.metadata().name(), absl::StrCat(account.secrets_size()),
            AgeCell(account.metadata().creation_timestamp(), now)};
  }
};

}  // namespace

KindVersion ServeServiceAccount() {
  static const ServiceAccountRules rules;
  return {
      .kind = kinds::kServiceAccount,
      .rules = rules,
      .short_names = {"sa"},
  };
}

}  // namespace pinnace
