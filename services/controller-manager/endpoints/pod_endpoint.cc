#include "services/controller-manager/endpoints/pod_endpoint.h"

#include <string>

#include "libs/object/names.h"
#include "libs/object/well_known.h"
#include "libs/views/pod_spec.h"
#include "libs/views/pod_status.h"
#include "pinnace/v1/pod.pb.h"

namespace pinnace::controller_manager {

absl::string_view EndpointAddressOf(const Object& pod) {
  const absl::string_view address = PodIpOf(pod);
  return IsIpv6(address) || HasEnded(pod) ? absl::string_view() : address;
}

bool AreAlikeAsEndpoints(const Object* before, const Object* after) {
  const absl::string_view old_address = before != nullptr ? EndpointAddressOf(*before) : "";
  const absl::string_view new_address = after != nullptr ? EndpointAddressOf(*after) : "";
  if (old_address.empty() || new_address.empty()) return old_address == new_address;
  return old_address == new_address && IsPodReady(*before) == IsPodReady(*after) &&
         before->terminating() == after->terminating() &&
         before->node_name() == after->node_name() && before->labels() == after->labels();
}

v1::Endpoint EndpointOf(const Object& pod, const Object* node, const v1::Service& service) {
  v1::Endpoint endpoint;
  endpoint.add_addresses(std::string(EndpointAddressOf(pod)));

  const bool serving = IsPodReady(pod);
  v1::EndpointConditions& conditions = *endpoint.mutable_conditions();
  conditions.set_ready(service.spec().publish_not_ready_addresses() ||
                       (serving && !pod.terminating()));
  conditions.set_serving(serving);
  conditions.set_terminating(pod.terminating());

  v1::ObjectReference& target = *endpoint.mutable_target_ref();
  target.set_kind(std::string(pod.kind().name));
  target.set_namespace_(std::string(pod.ns()));
  target.set_name(std::string(pod.name()));
  target.set_uid(std::string(pod.uid()));

  const absl::string_view hostname = HostnameOf(pod);
  if (!hostname.empty() && SubdomainOf(pod) == service.metadata().name()) {
    endpoint.set_hostname(std::string(hostname));
  }
  if (!pod.node_name().empty()) endpoint.set_node_name(std::string(pod.node_name()));
  if (node != nullptr) {
    if (const auto zone = node->labels().Find(kZoneLabel)) endpoint.set_zone(std::string(*zone));
  }
  return endpoint;
}

std::vector<int> TargetPortsOf(const Object& pod, const v1::ServiceSpec& service) {
  std::vector<int> numbers;
  for (const v1::ServicePort& port : service.ports()) {
    const std::string& name = port.target_port().str_val();
    if (name.empty()) {
      numbers.push_back(port.target_port().int_val());
    } else {
      numbers.push_back(NamedPortOf(pod, name, port.protocol()));
    }
  }
  return numbers;
}

}  // namespace pinnace::controller_manager
