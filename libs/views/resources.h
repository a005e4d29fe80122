#pragma once

#include <cstdint>
#include <string>

#include <absl/container/btree_map.h>
#include <absl/strings/string_view.h>

#include "pinnace/v1/pod.pb.h"

// The amounts of resources that pods request and nodes offer.
namespace pinnace {

using ResourceList = google::protobuf::Map<std::string, google::protobuf::StringValue>;

// Amounts by resource name: thousandths of a core for "cpu", and whole units for other resources.
using Amounts = absl::btree_map<std::string, int64_t>;

Amounts AmountsOf(const ResourceList& list);

struct RequestOptions {
  // The request to assume for a container that states none. An explicit 0 is kept.
  Amounts if_absent;
  // Whether spec.resources, where it names a resource, replaces the containers' total.
  bool pod_level = true;
};

// Returns what a pod needs reserved on its node: the requests of its containers and sidecars
// together, or the peak while an init container runs if that is higher, plus the overhead.
Amounts PodRequests(const v1::PodSpec& spec, const RequestOptions& options = {});

// Whether an init container is a sidecar, which keeps running beside the pod's containers.
inline bool IsSidecar(const v1::Container& init_container) {
  return init_container.restart_policy() == "Always";
}

}  // namespace pinnace
