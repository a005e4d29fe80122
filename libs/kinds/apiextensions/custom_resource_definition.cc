#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/time/time.h>
#include <google/protobuf/arena.h>

#include "libs/base/text.h"
#include "libs/catalog/kind_version.h"
#include "libs/kinds/apiextensions/definition_validation.h"
#include "libs/kinds/apiextensions/schema_nodes.h"
#include "libs/kinds/common/subresources.h"
#include "libs/kinds/common/table_columns.h"
#include "libs/kinds/common/typed_rules.h"
#include "libs/object/encode.h"
#include "libs/object/names.h"
#include "libs/object/times.h"
#include "pinnace/apiextensions/v1/custom_resource_definition.pb.h"

namespace pinnace {
namespace {

using apiextensions::v1::CustomResourceDefinition;
using apiextensions::v1::CustomResourceDefinitionStatus;

constexpr int32_t kDefaultWebhookPort = 443;

void SetNameDefaults(apiextensions::v1::CustomResourceDefinitionNames& names) {
  if (names.kind().empty()) return;
  if (names.singular().empty()) names.set_singular(absl::AsciiStrToLower(names.kind()));
  if (names.list_kind().empty()) names.set_list_kind(names.kind() + "List");
}

void SetConversionDefaults(apiextensions::v1::CustomResourceDefinitionSpec& spec) {
  if (!spec.has_conversion()) spec.mutable_conversion()->set_strategy("None");
  auto& conversion = *spec.mutable_conversion();
  if (conversion.webhook().ByteSizeLong() == 0) conversion.clear_webhook();
  if (!conversion.webhook().client_config().has_service()) return;
  auto& service = *conversion.mutable_webhook()->mutable_client_config()->mutable_service();
  if (!service.has_port()) service.set_port(kDefaultWebhookPort);
}

// Adds the storage version to status.storedVersions, unless it is there.
void RecordStorageVersion(CustomResourceDefinition& definition) {
  const auto& versions = definition.spec().versions();
  const auto storage = absl::c_find_if(versions, [](const auto& each) { return each.storage(); });
  if (storage == versions.end()) return;
  if (absl::c_linear_search(definition.status().stored_versions(), storage->name())) return;
  definition.mutable_status()->add_stored_versions(storage->name());
}

class CustomResourceDefinitionRules final : public TypedRules<CustomResourceDefinition> {
  bool UpdateNeedsRevision() const override { return true; }
  bool ValidationMayBeSlow() const override { return true; }
  bool Ratchets() const override { return true; }

  void SetDefaults(CustomResourceDefinition& definition) const override {
    auto& spec = *definition.mutable_spec();
    SetNameDefaults(*spec.mutable_names());
    SetConversionDefaults(spec);
    for (auto& version : *spec.mutable_versions()) {
      if (!version.schema().has_open_api_v3_schema()) continue;
      CanonicalizeSchema(*version.mutable_schema()->mutable_open_api_v3_schema());
    }
    if (definition.status().stored_versions().empty()) RecordStorageVersion(definition);
  }

  void PrepareForCreate(CustomResourceDefinition& definition) const override {
    definition.mutable_metadata()->set_generation(1);
    definition.clear_status();
    RecordStorageVersion(definition);
  }

  void PrepareForUpdate(CustomResourceDefinition& definition,
                        const CustomResourceDefinition& old) const override {
    // The registry lets the two objects share one status, and that of `old` must stay as it is.
    auto* status = google::protobuf::Arena::CreateMessage<CustomResourceDefinitionStatus>(
        definition.GetArena());
    *status = old.status();
    definition.unsafe_arena_set_allocated_status(status);
    RecordStorageVersion(definition);
  }

  bool SpecChanged(const CustomResourceDefinition& definition,
                   const CustomResourceDefinition& old) const override {
    return Encode(definition.spec()) != Encode(old.spec());
  }

  void Validate(const CustomResourceDefinition& definition, FieldErrors& errors) const override {
    ValidateDefinition(definition, errors);
  }

  void ValidateUpdate(const CustomResourceDefinition& definition,
                      const CustomResourceDefinition& old, FieldErrors& errors) const override {
    ValidateDefinitionUpdate(definition, old, errors);
  }

  void ValidateStatus(const CustomResourceDefinition& definition,
                      const CustomResourceDefinition& old, FieldErrors& errors) const override {
    ValidateMetadata(definition.metadata(), Scope::kCluster, CheckDnsSubdomain, errors,
                     FinalizerDomain::kOptional);
    ValidateMetadataUpdate(definition.metadata(), old.metadata(), errors);
    ValidateDefinitionStatus(definition.status(), errors);
  }

  void Warn(const CustomResourceDefinition& definition,
            std::vector<std::string>& warnings) const override {
    std::vector<std::string> formats;
    for (const auto& version : definition.spec().versions()) {
      AppendUnrecognizedFormats(version.schema().open_api_v3_schema(), formats);
    }
    absl::c_sort(formats);
    formats.erase(std::unique(formats.begin(), formats.end()), formats.end());
    for (const std::string& format : formats) {
      warnings.push_back("unrecognized format " + QuotedExcerpt(format));
    }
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
