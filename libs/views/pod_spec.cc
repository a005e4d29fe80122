#include "libs/views/pod_spec.h"

#include "libs/object/wire.h"

namespace pinnace {
namespace {

// Whether a field of a PodSpec is a sidecar: an init container that is always restarted.
bool IsSidecarField(const wire::Field& field) {
  return field.number == v1::PodSpec::kInitContainersFieldNumber &&
         wire::Bytes(field.bytes, {v1::Container::kRestartPolicyFieldNumber}) == "Always";
}

// Returns the number of a port of a serialised Container, or 0 if it has no such port.
int NamedPortIn(absl::string_view container, absl::string_view name, absl::string_view protocol) {
  wire::Reader reader(container);
  for (wire::Field field; reader.Next(field);) {
    if (field.number != v1::Container::kPortsFieldNumber) continue;
    const auto port = Object::Parsed<v1::ContainerPort>(field.bytes);
    if (port.name() == name && port.protocol() == protocol) return port.container_port();
  }
  return 0;
}

}  // namespace

absl::string_view HostnameOf(const Object& pod) {
  return wire::Bytes(pod.spec_bytes(), {v1::PodSpec::kHostnameFieldNumber});
}

absl::string_view SubdomainOf(const Object& pod) {
  return wire::Bytes(pod.spec_bytes(), {v1::PodSpec::kSubdomainFieldNumber});
}

absl::string_view PriorityClassNameOf(const Object& pod) {
  return wire::Bytes(pod.spec_bytes(), {v1::PodSpec::kPriorityClassNameFieldNumber});
}

Tolerations TolerationsOf(const Object& pod) {
  Tolerations tolerations;
  wire::Reader reader(pod.spec_bytes());
  for (wire::Field field; reader.Next(field);) {
    if (field.number == v1::PodSpec::kTolerationsFieldNumber) {
      *tolerations.Add() = Object::Parsed<v1::Toleration>(field.bytes);
    }
  }
  return tolerations;
}

v1::Affinity AffinityOfPod(const Object& pod) {
  return Object::Parsed<v1::Affinity>(
      wire::Bytes(pod.spec_bytes(), {v1::PodSpec::kAffinityFieldNumber}));
}

bool HasSidecarNamed(const Object& pod, absl::string_view name) {
  wire::Reader reader(pod.spec_bytes());
  for (wire::Field field; reader.Next(field);) {
    if (IsSidecarField(field) &&
        wire::Bytes(field.bytes, {v1::Container::kNameFieldNumber}) == name) {
      return true;
    }
  }
  return false;
}

int NamedPortOf(const Object& pod, absl::string_view name, absl::string_view protocol) {
  int in_sidecar = 0;
  wire::Reader reader(pod.spec_bytes());
  for (wire::Field field; reader.Next(field);) {
    if (field.number == v1::PodSpec::kContainersFieldNumber) {
      const int in_container = NamedPortIn(field.bytes, name, protocol);
      if (in_container != 0) return in_container;
    } else if (in_sidecar == 0 && IsSidecarField(field)) {
      in_sidecar = NamedPortIn(field.bytes, name, protocol);
    }
  }
  return in_sidecar;
}

std::string SpecKeyIgnoringNode(const Object& pod) {
  return wire::Without(pod.spec_bytes(), {v1::PodSpec::kNodeNameFieldNumber});
}

std::string TolerationsKey(const Object& pod) {
  return wire::Only(pod.spec_bytes(), v1::PodSpec::kTolerationsFieldNumber);
}

std::string NodeAffinityKey(const Object& pod) {
  const absl::string_view spec = pod.spec_bytes();
  const absl::string_view affinity = wire::Bytes(spec, {v1::PodSpec::kAffinityFieldNumber});
  return wire::Only(spec, v1::PodSpec::kNodeSelectorFieldNumber) +
         wire::Only(affinity, v1::Affinity::kNodeAffinityFieldNumber);
}

}  // namespace pinnace
