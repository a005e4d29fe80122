#include <string>
#include <tuple>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include "libs/kinds/common/resource_rules.h"
#include "libs/kinds/core/pod_validation.h"
#include "libs/object/names.h"
#include "libs/views/resources.h"

namespace pinnace {
namespace {

// The host ports that are in use, each as its protocol, address and number.
using HostPortSet = absl::flat_hash_set<std::tuple<absl::string_view, absl::string_view, int>>;

void ValidatePorts(const Repeated<v1::ContainerPort>& ports, const FieldPath& list_path,
                   FieldErrors& errors) {
  NameSet names;
  for (int i = 0; i < ports.size(); ++i) {
    const v1::ContainerPort& port = ports[i];
    const FieldPath path = list_path.Index(i);
    if (!port.name().empty() &&
        ValidateText(port.name(), CheckPortName, path.Child("name"), errors)) {
      ValidateUnique(port.name(), names, path.Child("name"), errors);
    }
    if (port.container_port() == 0) {
      errors.Required(path.Child("containerPort"));
    } else {
      ValidatePortNumber(port.container_port(), path.Child("containerPort"), errors);
    }
    if (port.host_port() != 0) ValidatePortNumber(port.host_port(), path.Child("hostPort"), errors);
    ValidateRequiredChoice(port.protocol(), {"SCTP", "TCP", "UDP"}, path.Child("protocol"), errors);
  }
}

// Adds a container's host ports to `claimed`, and refuses those that are there already.
void ValidateHostPortConflicts(const v1::Container& container, HostPortSet& claimed,
                               const FieldPath& path, FieldErrors& errors) {
  for (int i = 0; i < container.ports_size(); ++i) {
    const v1::ContainerPort& port = container.ports(i);
    if (port.host_port() == 0) continue;
    if (claimed.emplace(port.protocol(), port.host_ip(), port.host_port()).second) continue;
    errors.Duplicate(path.Child("ports").Index(i).Child("hostPort"),
                     absl::StrCat(port.protocol(), "/", port.host_ip(), "/", port.host_port()));
  }
}

// Validates the options of one mount. Like Kubernetes, it reports them under the list of mounts,
// without the mount's index.
void ValidateMountOptions(const v1::VolumeMount& mount, const v1::Container& container,
                          const FieldPath& list_path, FieldErrors& errors) {
  ValidateText(mount.sub_path(), CheckDescendingPath, list_path.Child("subPath"), errors);
  ValidateText(mount.sub_path_expr(), CheckDescendingPath, list_path.Child("subPathExpr"), errors);
  if (mount.has_mount_propagation()) {
    const FieldPath path = list_path.Child("mountPropagation");
    ValidateChoice(mount.mount_propagation(), {"Bidirectional", "HostToContainer", "None"}, path,
                   errors);
    if (mount.mount_propagation() == "Bidirectional" &&
        !container.security_context().privileged()) {
      errors.Forbidden(path, "Bidirectional needs a privileged container");
    }
  }
  if (!mount.has_recursive_read_only() || mount.recursive_read_only() == "Disabled") return;
  const FieldPath path = list_path.Child("recursiveReadOnly");
  if (!ValidateChoice(mount.recursive_read_only(), {"Disabled", "Enabled", "IfPossible"}, path,
                      errors)) {
    return;
  }
  if (!mount.read_only()) errors.Forbidden(path, "it needs readOnly: true");
  if (mount.has_mount_propagation() && mount.mount_propagation() != "None") {
    errors.Forbidden(path, "it needs mountPropagation None");
  }
}

// The volume names and the paths that a container's mounts, or its devices, use.
struct VolumeUse {
  NameSet names;
  NameSet paths;
};

VolumeUse ValidateMounts(const v1::Container& container, const VolumeTable& volumes,
                         const FieldPath& list_path, FieldErrors& errors) {
  VolumeUse devices;
  for (const v1::VolumeDevice& device : container.volume_devices()) {
    devices.names.insert(device.name());
    devices.paths.insert(device.device_path());
  }
  VolumeUse mounts;
  for (int i = 0; i < container.volume_mounts_size(); ++i) {
    const v1::VolumeMount& mount = container.volume_mounts(i);
    const FieldPath path = list_path.Index(i);
    ValidatePresent(mount.name(), path.Child("name"), errors);
    if (!volumes.contains(mount.name())) errors.NotFound(path.Child("name"), mount.name());
    mounts.names.insert(mount.name());
    if (devices.names.contains(mount.name())) {
      errors.Invalid(path.Child("name"), mount.name(), "it is in volumeDevices too");
    }
    ValidatePresent(mount.mount_path(), path.Child("mountPath"), errors);
    const bool is_new_path = mounts.paths.insert(mount.mount_path()).second;
    if (!is_new_path || devices.paths.contains(mount.mount_path())) {
      errors.Invalid(path.Child("mountPath"), mount.mount_path(),
                     "another volume is already there");
    }
    if (!mount.sub_path().empty() && !mount.sub_path_expr().empty()) {
      errors.Invalid(path.Child("subPathExpr"), mount.sub_path_expr(),
                     "use subPath or subPathExpr, not both");
    }
    ValidateMountOptions(mount, container, list_path, errors);
  }
  return mounts;
}

void ValidateDevices(const v1::Container& container, const VolumeTable& volumes,
                     const VolumeUse& mounts, const FieldPath& list_path, FieldErrors& errors) {
  VolumeUse devices;
  for (int i = 0; i < container.volume_devices_size(); ++i) {
    const v1::VolumeDevice& device = container.volume_devices(i);
    const FieldPath path = list_path.Index(i);
    const FieldPath name = path.Child("name");
    ValidatePresent(device.name(), name, errors);
    const bool is_new_name = devices.names.insert(device.name()).second;
    if (!is_new_name || mounts.names.contains(device.name())) {
      errors.Invalid(name, device.name(), "the container already uses this volume");
    }
    if (const auto volume = volumes.find(device.name()); volume == volumes.end()) {
      errors.NotFound(name, device.name());
    } else if (!volume->second->has_persistent_volume_claim() && !volume->second->has_ephemeral()) {
      errors.Invalid(name, device.name(),
                     "only a persistentVolumeClaim or ephemeral volume can be a device");
    }
    const FieldPath device_path = path.Child("devicePath");
    ValidateRequiredText(device.device_path(), CheckNoBacksteps, device_path, errors);
    const bool is_new_path = devices.paths.insert(device.device_path()).second;
    if (!is_new_path || mounts.paths.contains(device.device_path())) {
      errors.Invalid(device_path, device.device_path(), "another volume is already there");
    }
  }
}

void ValidateResizePolicy(const v1::Container& container, const v1::PodSpec& spec,
                          const FieldPath& path, FieldErrors& errors) {
  NameSet resources;
  for (int i = 0; i < container.resize_policy_size(); ++i) {
    const v1::ContainerResizePolicy& policy = container.resize_policy(i);
    ValidateUnique(policy.resource_name(), resources, path.Index(i), errors);
    ValidateRequiredChoice(policy.resource_name(), {"cpu", "memory"}, path, errors);
    ValidateRequiredChoice(policy.restart_policy(), {"NotRequired", "RestartContainer"}, path,
                           errors);
    if (spec.restart_policy() == "Never" && policy.restart_policy() != "NotRequired") {
      errors.Invalid(path, policy.restart_policy(),
                     "must be NotRequired in a pod whose restartPolicy is Never");
    }
  }
}

void ValidateContainer(const v1::Container& container, const PodSpecContext& pod,
                       const FieldPath& path, FieldErrors& errors) {
  ValidateRequiredText(container.name(), CheckDnsLabel, path.Child("name"), errors);
  ValidatePresent(container.image(), path.Child("image"), errors);
  ValidateRequiredChoice(container.termination_message_policy(), {"File", "FallbackToLogsOnError"},
                         path.Child("terminationMessagePolicy"), errors);
  ValidatePorts(container.ports(), path.Child("ports"), errors);
  ValidateEnvironment(container, path, errors);
  const VolumeUse mounts =
      ValidateMounts(container, pod.volumes, path.Child("volumeMounts"), errors);
  ValidateDevices(container, pod.volumes, mounts, path.Child("volumeDevices"), errors);
  ValidateRequiredChoice(container.image_pull_policy(), {"Always", "IfNotPresent", "Never"},
                         path.Child("imagePullPolicy"), errors);
  ValidateContainerResources(container.resources(), pod.claims, path.Child("resources"), errors);
  ValidateResizePolicy(container, pod.spec, path.Child("resizePolicy"), errors);
  if (container.has_security_context()) {
    ValidateContainerSecurity(container.security_context(), pod.spec, path.Child("securityContext"),
                              errors);
  }
}

void ValidateInitContainer(const v1::Container& container, const v1::PodSpec& spec,
                           const FieldPath& path, FieldErrors& errors) {
  if (IsSidecar(container)) {
    ValidateProbesAndHooks(container, spec.termination_grace_period_seconds(), path, errors);
    return;
  }
  const auto forbid = [&](bool is_set, absl::string_view field) {
    if (!is_set) return;
    errors.Forbidden(path.Child(field),
                     "an init container has this only as a sidecar, with restartPolicy Always");
  };
  forbid(container.has_lifecycle(), "lifecycle");
  forbid(container.has_liveness_probe(), "livenessProbe");
  forbid(container.has_readiness_probe(), "readinessProbe");
  forbid(container.has_startup_probe(), "startupProbe");
}

}  // namespace

void ValidateContainers(const PodSpecContext& pod, const FieldPath& path, FieldErrors& errors) {
  const v1::PodSpec& spec = pod.spec;
  const FieldPath containers = path.Child("containers");
  if (spec.containers().empty()) errors.Required(containers, "a pod needs at least one container");
  NameSet names;
  HostPortSet host_ports;
  for (int i = 0; i < spec.containers_size(); ++i) {
    const v1::Container& container = spec.containers(i);
    const FieldPath container_path = containers.Index(i);
    ValidateContainer(container, pod, container_path, errors);
    ValidateUnique(container.name(), names, container_path.Child("name"), errors);
    ValidateProbesAndHooks(container, spec.termination_grace_period_seconds(), container_path,
                           errors);
    ValidateHostPortConflicts(container, host_ports, container_path, errors);
  }

  const FieldPath init_containers = path.Child("initContainers");
  for (int i = 0; i < spec.init_containers_size(); ++i) {
    const v1::Container& container = spec.init_containers(i);
    const FieldPath container_path = init_containers.Index(i);
    ValidateContainer(container, pod, container_path, errors);
    if (!container.name().empty()) {
      ValidateUnique(container.name(), names, container_path.Child("name"), errors);
    }
    ValidateInitContainer(container, spec, container_path, errors);
    // Init containers run one at a time, so Kubernetes checks the ports of each as a list of one.
    HostPortSet own_ports;
    ValidateHostPortConflicts(container, own_ports, init_containers.Index(0), errors);
  }
}

}  // namespace pinnace
