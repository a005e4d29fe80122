#include "services/kubelet-agent/node_status_updater.h"

#include <array>
#include <optional>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/base/log.h"
#include "libs/faults/node_stop.h"
#include "libs/object/conditions.h"
#include "libs/object/well_known.h"

namespace pinnace::kubelet_agent {
namespace {

#if defined(__aarch64__)
constexpr char kArchitecture[] = "arm64";
#else
constexpr char kArchitecture[] = "amd64";
#endif

const std::array<ConditionState, 3> kNoPressure = {{
    {"MemoryPressure", kFalse, "KubeletHasSufficientMemory", "the agent has enough memory"},
    {"DiskPressure", kFalse, "KubeletHasNoDiskPressure", "the agent has enough disk"},
    {"PIDPressure", kFalse, "KubeletHasSufficientPID", "the agent has enough process ids"},
}};

// Returns `node` with what the runtime knows of it, and with the kubelet's standard labels.
v1::Node DescribedNode(v1::Node node, Runtime& runtime) {
  runtime.Describe(node);
  StringMap& labels = *node.mutable_metadata()->mutable_labels();
  labels.insert({kHostnameLabel, node.metadata().name()});
  labels.insert({kOsLabel, "linux"});
  labels.insert({kArchLabel, kArchitecture});
  v1::NodeStatus& status = *node.mutable_status();
  status.mutable_allocatable()->insert(status.capacity().begin(), status.capacity().end());
  status.mutable_node_info()->set_operating_system("linux");
  status.mutable_node_info()->set_architecture(kArchitecture);
  return node;
}

// Returns `stored` with the agent's `own` status merged in. Resources that users have added or
// resized stay, and so does a pressure condition that a user has set.
v1::NodeStatus MergedStatus(v1::NodeStatus stored, const v1::NodeStatus& own,
                            const absl::Status& health, absl::Time now) {
  stored.mutable_capacity()->insert(own.capacity().begin(), own.capacity().end());
  stored.mutable_allocatable()->insert(own.allocatable().begin(), own.allocatable().end());
  *stored.mutable_addresses() = own.addresses();
  *stored.mutable_node_info() = own.node_info();
  stored.clear_daemon_endpoints();
  if (own.has_daemon_endpoints()) *stored.mutable_daemon_endpoints() = own.daemon_endpoints();
  if (!own.images().empty()) *stored.mutable_images() = own.images();

  const auto set_condition = [&](const ConditionState& state) {
    v1::NodeCondition& condition = SetCondition(*stored.mutable_conditions(), state, now);
    *condition.mutable_last_heartbeat_time() = ToTimestamp(now);
  };
  for (const ConditionState& no_pressure : kNoPressure) {
    const v1::NodeCondition* current = FindCondition(stored.conditions(), no_pressure.type);
    const bool is_known =
        current != nullptr && (current->status() == kTrue || current->status() == kFalse);
    if (!is_known) set_condition(no_pressure);
  }
  const v1::NodeCondition* ready = FindCondition(stored.conditions(), "Ready");
  if (health.ok()) {
    if (ready == nullptr || ready->status() != kTrue) {
      set_condition({"Ready", kTrue, "KubeletReady", "the agent is running pods"});
    }
  } else if (ready == nullptr || ready->status() != kFalse ||
             ready->message() != health.message()) {
    set_condition({"Ready", kFalse, "KubeletNotReady", health.message()});
  }
  return stored;
}

}  // namespace

NodeStatusUpdater::NodeStatusUpdater(Environment env, Informer& informer, Writer& writer,
                                     EventRecorder& events, Runtime& runtime,
                                     const std::vector<v1::Node>& nodes)
    : env_(env),
      informer_(informer),
      events_(events),
      runtime_(runtime),
      queue_("node-status", env, writer, [this](const ObjectKey& key) { return Reconcile(key); }) {
  for (const v1::Node& node : nodes) {
    nodes_[node.metadata().name()].described = Object::From(DescribedNode(node, runtime));
    queue_.Add({.name = node.metadata().name()});
  }
  informer.OnChange(kinds::kNode, [this](const ObjectPtr& before, const ObjectPtr& after) {
    if (after == nullptr) return;
    if (before != nullptr) AnnounceReboot(*before, *after);
    queue_.Add(after->key());
  });
}

void NodeStatusUpdater::OnRuntimeChanged() {
  for (auto& [name, hosted] : nodes_) {
    hosted.described = Object::From(DescribedNode(hosted.described->As<v1::Node>(), runtime_));
    queue_.Add({.name = name});
  }
}

Step NodeStatusUpdater::Reconcile(const ObjectKey& key) {
  const std::optional<absl::Status> health = runtime_.Health();
  if (!health || stopped_) return {};
  HostedNode& hosted = nodes_[key.name];
  const ObjectPtr stored = informer_.cache(kinds::kNode).Find(key);
  if (stored == nullptr && hosted.registered) return {};
  auto node = hosted.described->As<v1::Node>();
  if (const std::optional<std::string> boot_id = runtime_.NextBootId(key.name)) {
    node.mutable_status()->mutable_node_info()->set_boot_id(*boot_id);
  }

  if (stored == nullptr) return Register(std::move(node), *health);

  hosted.registered = true;
  if (hosted.announced != *health) {
    hosted.announced = *health;
    if (!health->ok()) events_.Warning(*stored, "KubeletNotReady", health->message());
  }
  if (!node.spec().pod_cidr().empty() &&
      Object::Parsed<v1::NodeSpec>(stored->spec_bytes()).pod_cidr().empty()) {
    auto updated = stored->As<v1::Node>();
    updated.mutable_spec()->set_pod_cidr(node.spec().pod_cidr());
    *updated.mutable_spec()->mutable_pod_cidrs() = node.spec().pod_cidrs();
    return {.writes = {Write::ToUpdate(updated)}};
  }

  return UpdateStatus(*stored, node.status(), *health);
}

Step NodeStatusUpdater::Register(v1::Node node, const absl::Status& health) {
  *node.mutable_status() = MergedStatus({}, node.status(), health, env_.clock.Now());
  return {.writes = {Write::ToCreate(node)},
          .on_results = [name = node.metadata().name()](absl::Span<const WriteResult> results) {
            if (results[0].status.ok()) return;
            Log(LogLevel::kWarning, "cannot register ", name, ": ", results[0].status.message());
          }};
}

Step NodeStatusUpdater::UpdateStatus(const Object& stored, const v1::NodeStatus& own,
                                     const absl::Status& health) {
  auto before = Object::Parsed<v1::NodeStatus>(stored.status_bytes());
  if (runtime_.MeasuresCapacity()) {
    for (const auto& [resource, amount] : own.capacity()) {
      before.mutable_capacity()->erase(resource);
      before.mutable_allocatable()->erase(resource);
    }
  }
  const v1::NodeStatus status = MergedStatus(before, own, health, env_.clock.Now());
  if (Encode(status) == stored.status_bytes()) return {};
  if (IsConditionTrue(before.conditions(), "Ready") != health.ok()) {
    const absl::string_view reason = health.ok() ? "NodeReady" : "NodeNotReady";
    events_.Normal(stored, reason,
                   absl::StrCat("Node ", stored.name(), " status is now: ", reason));
  }
  return {.writes = {Write::ToSetStatus(stored, status)}};
}

void NodeStatusUpdater::AnnounceReboot(const Object& before, const Object& after) {
  const absl::string_view boot_id = BootIdOf(after);
  if (boot_id.empty() || boot_id == BootIdOf(before)) return;
  events_.Warning(after, "Rebooted",
                  absl::StrCat("Node ", after.name(), " has been rebooted, boot id: ", boot_id));
}

}  // namespace pinnace::kubelet_agent
