#include <string>
#include <vector>

#include <absl/strings/str_cat.h>

#include "libs/catalog/kind_version.h"
#include "libs/kinds/common/metadata_validation.h"
#include "libs/kinds/common/table_columns.h"
#include "libs/kinds/common/typed_rules.h"
#include "libs/kinds/core/data_validation.h"
#include "libs/object/names.h"
#include "pinnace/v1/config.pb.h"

namespace pinnace {
namespace {

class ConfigMapRules final : public TypedRules<v1::ConfigMap> {
  void Validate(const v1::ConfigMap& config_map, FieldErrors& errors) const override {
    ValidateMetadata(config_map.metadata(), Scope::kNamespace, CheckDnsSubdomain, errors);
    const FieldPath data("data");
    const size_t text_bytes = ValidateDataKeys(config_map.data(), data, errors);
    const size_t binary_bytes =
        ValidateDataKeys(config_map.binary_data(), FieldPath("binaryData"), errors);
    for (const auto* entry : SortedEntries(config_map.binary_data())) {
      if (!config_map.data().contains(entry->first)) continue;
      errors.Invalid(data.Key(entry->first), entry->first, "binaryData has this key too");
    }
    // Kubernetes spells the path of the whole object as "[]".
    if (text_bytes + binary_bytes > kMaxDataBytes) errors.TooLong(FieldPath("[]"), kMaxDataBytes);
  }

  void ValidateUpdate(const v1::ConfigMap& config_map, const v1::ConfigMap& old,
                      FieldErrors& errors) const override {
    if (!old.immutable()) return;
    ValidateImmutableData(config_map.immutable(), "immutable", errors);
    ValidateImmutableData(SameData(config_map.data(), old.data()), "data", errors);
    ValidateImmutableData(SameData(config_map.binary_data(), old.binary_data()), "binaryData",
                          errors);
  }

  std::vector<Column> Columns() const override { return {kNameColumn, kDataColumn, kAgeColumn}; }

  std::vector<std::string> Cells(const v1::ConfigMap& config_map, absl::Time now) const override {
    return {config_map.metadata().name(),
            absl::StrCat(config_map.data_size() + config_map.binary_data_size()),
            AgeCell(config_map.metadata().creation_timestamp(), now)};
  }
};

}  // namespace

KindVersion ServeConfigMap() {
  static const ConfigMapRules rules;
  return {
      .kind = kinds::kConfigMap,
      .rules = rules,
      .short_names = {"cm"},
  };
}

}  // namespace pinnace
