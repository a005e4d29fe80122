#pragma once

#include <compare>
#include <set>
#include <string>

#include "pinnace/v1/meta.pb.h"

namespace pinnace::inspect {

// A label or an annotation of a pod, by which a webhook may pick that pod.
struct WebhookTrigger {
  friend auto operator<=>(const WebhookTrigger&, const WebhookTrigger&) = default;

  std::string key;
  std::string value;
};

// Returns all the labels and annotations.
std::set<WebhookTrigger> WebhookTriggersIn(const v1::ObjectMeta& metadata);

// Whether the trigger looks like an instruction to some tool, as `sidecar.istio.io/inject` does.
// `app`, `app.kubernetes.io/name` and `example.com/version` only describe the pod.
bool AddressesTool(const WebhookTrigger& trigger);

}  // namespace pinnace::inspect
