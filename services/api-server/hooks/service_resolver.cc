#include "services/api-server/hooks/service_resolver.h"

#include <optional>
#include <vector>

#include <absl/strings/str_cat.h>

#include "libs/contracts/node_agent.h"
#include "libs/object/well_known.h"
#include "libs/views/services.h"
#include "pinnace/v1/endpoint_slice.pb.h"
#include "pinnace/v1/node.pb.h"
#include "pinnace/v1/service.pb.h"
#include "services/api-server/relay/route.h"

namespace pinnace::api_server {
namespace {

using ServiceReference = WebhookClientConfig::Service;

struct ReadyEndpoint {
  TcpAddress address;
  std::string pod;  // Empty if the endpoint names no pod of the Service's namespace.
};

absl::StatusOr<std::string> NameOfServicePort(const v1::ServiceSpec& spec,
                                              const ServiceReference& service) {
  for (const v1::ServicePort& port : spec.ports()) {
    if (port.port() == service.port && port.protocol() == "TCP") return port.name();
  }
  return absl::UnavailableError(
      absl::StrCat("no service port ", service.port, " found for service \"", service.name, "\""));
}

std::optional<int> TargetPortOf(const v1::EndpointSlice& slice, const std::string& port_name) {
  for (const v1::EndpointPort& port : slice.ports()) {
    if (port.name() == port_name && port.has_port()) return port.port();
  }
  return std::nullopt;
}

void AddReadyEndpoints(const v1::EndpointSlice& slice, const std::string& port_name,
                       std::vector<ReadyEndpoint>& ready) {
  const std::optional<int> port = TargetPortOf(slice, port_name);
  if (!port) return;
  for (const v1::Endpoint& endpoint : slice.endpoints()) {
    // An endpoint whose readiness is unknown counts as ready.
    const bool is_ready = !endpoint.conditions().has_ready() || endpoint.conditions().ready();
    if (!is_ready || endpoint.addresses().empty()) continue;
    const v1::ObjectReference& target = endpoint.target_ref();
    const bool is_local =
        target.namespace_().empty() || target.namespace_() == slice.metadata().namespace_();
    const bool names_pod = target.kind() == kinds::kPod.name && is_local;
    ready.push_back(
        {.address = {endpoint.addresses(0), *port}, .pod = names_pod ? target.name() : ""});
  }
}

absl::StatusOr<std::vector<ObjectPtr>> ListSelected(Registry& registry,
                                                    const Selection& selection) {
  const absl::StatusOr<CountedPage> page =
      registry.List(kHookCaller, {.selection = selection}, kUnboundedPage);
  if (!page.ok()) return page.status();
  return page->objects;
}

// Returns the pod behind an endpoint, or null if the endpoint is not a pod.
absl::StatusOr<ObjectPtr> PodBehind(Registry& registry, const std::string& ns,
                                    const ReadyEndpoint& endpoint) {
  if (!endpoint.pod.empty()) return registry.Get(kHookCaller, kinds::kPod, {ns, endpoint.pod});
  const std::string at_address = "status.phase=Running,status.podIP=" + endpoint.address.host;
  const absl::StatusOr<std::vector<ObjectPtr>> pods =
      ListSelected(registry, {.kind = &kinds::kPod, .ns = ns, .field_selector = at_address});
  if (!pods.ok()) return pods.status();
  return pods->empty() ? nullptr : pods->front();
}

absl::Status CheckAgentReaches(Registry& registry, const Object& pod) {
  const absl::StatusOr<std::string> node_name = AssignedNodeOf(pod);
  if (!node_name.ok()) return node_name.status();
  const absl::StatusOr<ObjectPtr> node =
      registry.Get(kHookCaller, kinds::kNode, {.name = *node_name});
  if (!node.ok()) return node.status();
  if (IsSimulatedNode(Object::Parsed<v1::NodeStatus>((*node)->status_bytes()))) {
    return absl::UnavailableError(absl::StrCat(
        "pod \"", pod.name(), "\" is simulated, so it listens nowhere: give the webhook a url, ",
        "or run its pod on a real node"));
  }
  return AgentAddress(**node).status();
}

absl::StatusOr<ServiceBackend> BackendOf(Registry& registry, const std::string& ns,
                                         const ReadyEndpoint& endpoint) {
  const absl::StatusOr<ObjectPtr> found = PodBehind(registry, ns, endpoint);
  if (!found.ok()) return found.status();
  if (*found == nullptr) return ServiceBackend(endpoint.address);
  const Object& pod = **found;
  if (absl::Status status = CheckAgentReaches(registry, pod); !status.ok()) return status;
  return ServiceBackend(PodPort{.ns = ns,
                                .name = std::string(pod.name()),
                                .uid = std::string(pod.uid()),
                                .port = endpoint.address.port});
}

}  // namespace

absl::StatusOr<ServiceBackend> ResolveService(Registry& registry, Random& random,
                                              const WebhookClientConfig::Service& service) {
  const absl::StatusOr<ObjectPtr> stored =
      registry.Get(kHookCaller, kinds::kService, {service.ns, service.name});
  if (absl::IsNotFound(stored.status())) {
    return absl::UnavailableError(absl::StrCat("service \"", service.name, "\" not found"));
  }
  if (!stored.ok()) return stored.status();
  const auto spec = Object::Parsed<v1::ServiceSpec>((*stored)->spec_bytes());
  if (IsExternalName(spec)) return ServiceBackend(TcpAddress{spec.external_name(), service.port});

  const absl::StatusOr<std::string> port_name = NameOfServicePort(spec, service);
  if (!port_name.ok()) return port_name.status();
  const absl::StatusOr<std::vector<ObjectPtr>> slices = ListSelected(
      registry, {.kind = &kinds::kEndpointSlice,
                 .ns = service.ns,
                 .label_selector = absl::StrCat(kServiceNameLabel, "=", service.name)});
  if (!slices.ok()) return slices.status();
  std::vector<ReadyEndpoint> ready;
  for (const ObjectPtr& slice : *slices) {
    AddReadyEndpoints(slice->As<v1::EndpointSlice>(), *port_name, ready);
  }

  absl::StatusOr<ServiceBackend> backend = absl::UnavailableError(
      absl::StrCat("no endpoints available for service \"", service.name, "\""));
  const size_t first = ready.empty() ? 0 : random.Below(ready.size());
  for (size_t tried = 0; tried < ready.size() && !backend.ok(); ++tried) {
    backend = BackendOf(registry, service.ns, ready[(first + tried) % ready.size()]);
  }
  return backend;
}

}  // namespace pinnace::api_server
