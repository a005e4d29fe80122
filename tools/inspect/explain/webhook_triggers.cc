#include "tools/inspect/explain/webhook_triggers.h"

#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

namespace pinnace::inspect {

std::set<WebhookTrigger> WebhookTriggersIn(const v1::ObjectMeta& metadata) {
  std::set<WebhookTrigger> triggers;
  for (const auto& [key, value] : metadata.labels()) triggers.insert({key, value});
  for (const auto& [key, value] : metadata.annotations()) triggers.insert({key, value});
  return triggers;
}

bool AddressesTool(const WebhookTrigger& trigger) {
  const std::pair<absl::string_view, absl::string_view> key = absl::StrSplit(trigger.key, '/');
  const auto& [domain, name] = key;
  if (name.empty() || name == "version" || !absl::StrContains(domain, ".")) return false;
  return !absl::EndsWith(domain, "kubernetes.io") && domain != "helm.sh";
}

}  // namespace pinnace::inspect
