#include "tools/plan/conversion_webhooks.h"

#include <set>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/kinds/manifests/defined_kind.h"

namespace pinnace::plan {
namespace {

bool HasConversionWebhook(const CustomResourceDefinition& definition) {
  return definition.spec().conversion().strategy() == "Webhook";
}

bool HasConversionWebhook(const Manifest& manifest) {
  const auto* definition = dynamic_cast<const CustomResourceDefinition*>(manifest.message.get());
  return definition != nullptr && HasConversionWebhook(*definition);
}

}  // namespace

void DropConversionWebhook(CustomResourceDefinition& definition) {
  if (!HasConversionWebhook(definition)) return;
  auto& conversion = *definition.mutable_spec()->mutable_conversion();
  conversion.set_strategy("None");
  conversion.clear_webhook();
}

absl::Status DropConversionWebhook(Manifest& manifest) {
  if (!HasConversionWebhook(manifest)) return absl::OkStatus();
  Catalog catalog = BuiltInCatalog();
  if (absl::Status status = AddDefinedKind(manifest, catalog); !status.ok()) return status;
  manifest.json.at("spec").at("conversion") = boost::json::object{{"strategy", "None"}};
  return absl::OkStatus();
}

std::vector<std::string> WarnOfSkippedWebhooks(
    const inspect::Dump& dump, const std::vector<inspect::NamedManifest>& manifests) {
  std::set<std::string> names;
  for (const auto& [key, definition] : dump.Of(kinds::kCustomResourceDefinition)) {
    if (HasConversionWebhook(ParseWithoutSchemas(definition->bytes()))) names.insert(key.name);
  }
  for (const auto& [manifest, key] : manifests) {
    if (HasConversionWebhook(manifest)) names.insert(key.name);
  }
  if (names.empty()) return {};
  return {absl::StrCat("the copy skips the conversion webhooks of ", absl::StrJoin(names, ", "),
                       ", and changes only the apiVersion of their objects")};
}

}  // namespace pinnace::plan
