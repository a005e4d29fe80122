#include <string>
#include <vector>

#include <absl/time/time.h>

#include "libs/catalog/kind_version.h"
#include "libs/kinds/common/metadata_validation.h"
#include "libs/kinds/common/subresources.h"
#include "libs/kinds/common/table_columns.h"
#include "libs/kinds/common/typed_rules.h"
#include "libs/object/names.h"
#include "libs/object/times.h"
#include "pinnace/apiextensions/v1/custom_resource_definition.pb.h"

namespace pinnace {
namespace {

using apiextensions::v1::CustomResourceDefinition;

class CustomResourceDefinitionRules final : public TypedRules<CustomResourceDefinition> {
  void Validate(const CustomResourceDefinition& definition, FieldErrors& errors) const override {
    ValidateMetadata(definition.metadata(), Scope::kCluster, CheckDnsSubdomain, errors);
  }

  std::vector<Column> Columns() const override {
    return {kNameColumn, {"Created At", "When the object was created."}};
  }

  std::vector<std::string> Cells(const CustomResourceDefinition& definition,
                                 absl::Time /*now*/) const override {
    const absl::Time created = FromTimestamp(definition.metadata().creation_timestamp());
    return {definition.metadata().name(),
            absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", created, absl::UTCTimeZone())};
  }
};

}  // namespace

KindVersion ServeCustomResourceDefinition() {
  static const CustomResourceDefinitionRules rules;
  return {
      .kind = kinds::kCustomResourceDefinition,
      .rules = rules,
      .short_names = {"crd", "crds"},
      .categories = {"api-extensions"},
      .subresources = {StatusSubresource()},
  };
}

}  // namespace pinnace
