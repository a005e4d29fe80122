#pragma once

#include <set>
#include <string>
#include <utility>

#include "pinnace/v1/meta.pb.h"

namespace pinnace::inspect {

// The key and value of a label or an annotation, by which a webhook may pick a pod.
using WebhookTrigger = std::pair<std::string, std::string>;

std::set<WebhookTrigger> WebhookTriggersIn(const v1::ObjectMeta& metadata);

// Whether the trigger reads as an order to some tool, as `sidecar.istio.io/inject` does. `app`,
// `app.kubernetes.io/name` and `example.com/version` only describe the pod.
bool AddressesTool(const WebhookTrigger& trigger);

}  // namespace pinnace::inspect
