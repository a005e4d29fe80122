#include "services/controller-manager/endpoints/pod_endpoint.h"

#include <string>

#include "libs/api/pod_phase.h"
#include "libs/api/rules/checks.h"
#include "libs/api/well_known.h"
#include "libs/api/wire.h"
#include "pinnace/v1/pod.pb.h"

namespace pinnace {
namespace {

int NamedPortIn(absl::string_view container, const v1::ServicePort& wanted) {
  wire::Reader reader(container);
  for (wire::Field field; reader.Next(field);) {
    if (field.number != v1::Container::kPortsFieldNumber) continue;
    const auto port = Object::Parsed<v1::ContainerPort>(field.bytes);
    if (port.name() == wanted.target_port().str_val() && port.protocol() == wanted.protocol()) {
      return port.container_port();
    }
  }
  return 0;
}

// The containers come before the sidecars. Other init containers have ended, and do not count.
int NamedPortOf(const Object& pod, const v1::ServicePort& wanted) {
  int in_sidecar = 0;
  wire::Reader reader(pod.spec_bytes());
  for (wire::Field field; reader.Next(field);) {
    if (field.number == v1::PodSpec::kContainersFieldNumber) {
      if (const int number = NamedPortIn(field.bytes, wanted); number != 0) return number;
    } else if (field.number == v1::PodSpec::kInitContainersFieldNumber && in_sidecar == 0 &&
               wire::Bytes(field.bytes, {v1::Container::kRestartPolicyFieldNumber}) == "Always") {
      in_sidecar = NamedPortIn(field.bytes, wanted);
    }
  }
  return in_sidecar;
}

}  // namespace

absl::string_view EndpointAddressOf(const Object& pod) {
  const absl::string_view address =
      wire::Bytes(pod.status_bytes(), {v1::PodStatus::kPodIpFieldNumber});
  return IsIpv6(address) || HasEnded(pod) ? absl::string_view() : address;
}

bool AreAlikeAsEndpoints(const Object* before, const Object* after) {
  const absl::string_view was = before != nullptr ? EndpointAddressOf(*before) : "";
  const absl::string_view is = after != nullptr ? EndpointAddressOf(*after) : "";
  if (was.empty() || is.empty()) return was == is;
  return was == is && IsPodReady(*before) == IsPodReady(*after) &&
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

  const absl::string_view spec = pod.spec_bytes();
  if (wire::Bytes(spec, {v1::PodSpec::kSubdomainFieldNumber}) == service.metadata().name()) {
    const absl::string_view hostname = wire::Bytes(spec, {v1::PodSpec::kHostnameFieldNumber});
    if (!hostname.empty()) endpoint.set_hostname(std::string(hostname));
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
    const bool named = !port.target_port().str_val().empty();
    numbers.push_back(named ? NamedPortOf(pod, port) : port.target_port().int_val());
  }
  return numbers;
}

}  // namespace pinnace
