#include "services/kubelet-agent/node_keeper.h"

#include <array>

#include <absl/strings/str_cat.h>

#include "libs/api/conditions.h"
#include "libs/api/well_known.h"
#include "libs/base/log.h"

namespace pinnace {
namespace {

#if defined(__aarch64__)
constexpr char kArchitecture[] = "arm64";
#else
constexpr char kArchitecture[] = "amd64";
#endif

const std::array<ConditionState, 4> kHealthy = {{
    {"MemoryPressure", kFalse, "KubeletHasSufficientMemory", "the agent has enough memory"},
    {"DiskPressure", kFalse, "KubeletHasNoDiskPressure", "the agent has enough disk"},
    {"PIDPressure", kFalse, "KubeletHasSufficientPID", "the agent has enough process ids"},
    {"Ready", kTrue, "KubeletReady", "the agent is running pods"},
}};

v1::Node Described(v1::Node node, Runtime& runtime) {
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

// `stored` with what the agent knows. Resources that users have added or resized stay, and so does
// a pressure that one of them has declared.
v1::NodeStatus Reported(v1::NodeStatus stored, const v1::NodeStatus& own, absl::Time now) {
  stored.mutable_capacity()->insert(own.capacity().begin(), own.capacity().end());
  stored.mutable_allocatable()->insert(own.allocatable().begin(), own.allocatable().end());
  *stored.mutable_addresses() = own.addresses();
  *stored.mutable_node_info() = own.node_info();
  for (const ConditionState& healthy : kHealthy) {
    const v1::NodeCondition* known = FindCondition(stored.conditions(), healthy.type);
    if (known != nullptr && known->status() == kTrue) continue;
    if (known != nullptr && known->status() == healthy.status) continue;
    *SetCondition(*stored.mutable_conditions(), healthy, now).mutable_last_heartbeat_time() =
        ToTimestamp(now);
  }
  return stored;
}

}  // namespace

NodeKeeper::NodeKeeper(Environment env, Informer& informer, Writer& writer, EventRecorder& events,
                       Runtime& runtime, const std::vector<v1::Node>& nodes)
    : env_(env),
      informer_(informer),
      events_(events),
      queue_(env, writer, [this](const ObjectKey& key) { return Reconcile(key); }) {
  for (const v1::Node& node : nodes) {
    nodes_[node.metadata().name()].described = Object::From(Described(node, runtime));
    queue_.Add({.name = node.metadata().name()});
  }
  informer.OnChange(kinds::kNode, [this](const ObjectPtr&, const ObjectPtr& after) {
    if (after != nullptr) queue_.Add(after->key());
  });
}

Step NodeKeeper::Reconcile(const ObjectKey& key) {
  Hosted& hosted = nodes_[key.name];
  const ObjectPtr stored = informer_.cache(kinds::kNode).Find(key);
  if (stored == nullptr && hosted.registered) return {};
  auto node = hosted.described->As<v1::Node>();

  if (stored == nullptr) {
    *node.mutable_status() = Reported({}, node.status(), env_.clock.Now());
    return {.writes = {Write::ToCreate(node)},
            .on_results = [key](absl::Span<const WriteResult> results) {
              if (results[0].status.ok()) return;
              Log(LogLevel::kWarning, "cannot register ", key.name, ": ",
                  results[0].status.message());
            }};
  }

  hosted.registered = true;
  const auto before = Object::Parsed<v1::NodeStatus>(stored->status_bytes());
  const v1::NodeStatus status = Reported(before, node.status(), env_.clock.Now());
  if (Encode(status) == stored->status_bytes()) return {};
  if (!IsConditionTrue(before.conditions(), "Ready")) {
    events_.Normal(*stored, "NodeReady",
                   absl::StrCat("Node ", key.name, " status is now: NodeReady"));
  }
  return {.writes = {Write::ToSetStatus(*stored, status)}};
}

}  // namespace pinnace
