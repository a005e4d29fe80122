#include "libs/kinds/custom/serve_definition.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "libs/base/text.h"
#include "libs/kinds/common/subresources.h"
#include "libs/kinds/custom/custom_rules.h"
#include "libs/kinds/custom/custom_scale.h"
#include "libs/structural/merge_schema.h"
#include "libs/views/definitions.h"

namespace pinnace {
namespace {

using VersionSpec = apiextensions::v1::CustomResourceDefinitionVersion;

std::vector<const VersionSpec*> VersionsByPreference(const CustomResourceDefinition& definition) {
  std::vector<const VersionSpec*> versions;
  for (const VersionSpec& version : definition.spec().versions()) versions.push_back(&version);
  absl::c_sort(versions, [](const VersionSpec* a, const VersionSpec* b) {
    return VersionPrecedes(a->name(), b->name());
  });
  return versions;
}

std::string DeprecationWarningOf(const Kind& kind, const VersionSpec& version,
                                 const std::vector<const VersionSpec*>& by_preference) {
  if (!version.deprecated()) return "";
  if (version.has_deprecation_warning()) return version.deprecation_warning();
  std::string warning =
      absl::StrCat(GroupVersion(kind.group, version.name()), " ", kind.name, " is deprecated");
  for (const VersionSpec* newer : by_preference) {
    if (newer == &version) break;
    if (!newer->served() || newer->deprecated()) continue;
    return absl::StrCat(warning, "; use ", GroupVersion(kind.group, newer->name()), " ", kind.name);
  }
  return warning;
}

void SetNames(const CustomResourceDefinition& definition, KindVersion& served) {
  const auto& accepted = definition.status().accepted_names();
  const auto& names = accepted.kind().empty() ? definition.spec().names() : accepted;
  if (!names.singular().empty()) served.singular = names.singular();
  if (!names.list_kind().empty()) served.list_kind = names.list_kind();
  served.short_names.assign(names.short_names().begin(), names.short_names().end());
  served.categories.assign(names.categories().begin(), names.categories().end());
}

void SetSubresources(const VersionSpec& version, KindVersion& served) {
  if (const std::optional<ScalePaths> paths = ScalePathsOf(version)) {
    served.scale_paths = *paths;
    served.subresources.push_back(CustomScaleSubresource(*paths));
  }
  if (version.subresources().has_status()) {
    served.subresources.push_back(StatusSubresource());
    served.status_reset_metadata = {"annotations", "finalizers", "generateName", "labels",
                                    "ownerReferences"};
  }
}

KindVersion ServeVersion(const CustomResourceDefinition& definition, const VersionSpec& version,
                         CustomKind& custom) {
  auto owned_rules = std::make_unique<CustomRules>(custom.kind, *custom.definition, version);
  const CustomRules& rules = *owned_rules;
  custom.rules.push_back(std::move(owned_rules));

  KindVersion served = {.kind = custom.kind,
                        .version = version.name(),
                        .schema = [&rules]() -> const Schema& { return rules.merge_schema(); },
                        .rules = rules,
                        .custom = &custom,
                        .served = version.served()};
  served.check_configuration = [&rules](const Json& configuration) {
    return CheckFitsMergeSchema(rules.merge_schema(), configuration);
  };
  SetNames(definition, served);
  SetSubresources(version, served);
  for (const auto& field : version.selectable_fields()) {
    served.selectable_fields.push_back(
        {.name = std::string(absl::StripPrefix(field.json_path(), ".")),
         .type = SelectableField::Type::kJson});
  }
  for (const VersionSpec& other : definition.spec().versions()) {
    if (&other == &version) continue;
    served.other_api_versions.push_back(GroupVersion(custom.kind.group, other.name()));
  }
  return served;
}

ConversionWebhook ConversionWebhookOf(const apiextensions::v1::WebhookConversion& conversion) {
  const auto& config = conversion.client_config();
  ConversionWebhook webhook = {
      .client_config = {.url = config.url(), .ca_bundle = config.ca_bundle()}};
  if (config.has_service()) {
    const auto& service = config.service();
    webhook.client_config.service = {.ns = service.namespace_(),
                                     .name = service.name(),
                                     .path = service.path(),
                                     .port = service.port()};
  }
  const auto& offered = conversion.conversion_review_versions();
  const auto known = absl::c_find_if(
      offered, [](const std::string& version) { return IsOneOf(version, {"v1", "v1beta1"}); });
  webhook.review_version = known != offered.end() ? *known : "v1";
  return webhook;
}

}  // namespace

SharedCustomKind ServeDefinition(ObjectPtr definition) {
  const CustomResourceDefinition parsed = ParseWithoutSchemas(definition->bytes());
  const Kind* kind = KindDescribedBy(parsed);
  if (kind == nullptr || parsed.spec().versions().empty()) return nullptr;

  const auto custom = std::make_shared<CustomKind>(*kind, std::move(definition));
  const std::vector<const VersionSpec*> versions = VersionsByPreference(parsed);
  custom->versions.reserve(versions.size());
  for (const VersionSpec* version : versions) {
    KindVersion& served = custom->versions.emplace_back(ServeVersion(parsed, *version, *custom));
    served.deprecation_warning = DeprecationWarningOf(*kind, *version, versions);
    if (version->storage() || custom->storage_version == nullptr) custom->storage_version = &served;
  }
  const auto& conversion = parsed.spec().conversion();
  if (conversion.strategy() == "Webhook") {
    custom->webhook = ConversionWebhookOf(conversion.webhook());
  }
  return custom;
}

}  // namespace pinnace
