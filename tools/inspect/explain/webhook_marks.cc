#include "tools/inspect/explain/webhook_marks.h"

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

namespace pinnace::inspect {

std::set<WebhookMark> WebhookMarksIn(const v1::ObjectMeta& metadata) {
  std::set<WebhookMark> marks;
  for (const auto& [key, value] : metadata.labels()) marks.emplace(key, value);
  for (const auto& [key, value] : metadata.annotations()) marks.emplace(key, value);
  return marks;
}

bool AddressesTool(const WebhookMark& mark) {
  const std::pair<absl::string_view, absl::string_view> key = absl::StrSplit(mark.first, '/');
  const auto& [domain, name] = key;
  if (name.empty() || name == "version" || !absl::StrContains(domain, ".")) return false;
  return !absl::EndsWith(domain, "kubernetes.io") && domain != "helm.sh";
}

}  // namespace pinnace::inspect
