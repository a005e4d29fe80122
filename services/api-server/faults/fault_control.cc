#include "services/api-server/registry/faults/fault_control.h"

#include <absl/strings/str_split.h>

#include "libs/contracts/node_agent.h"
#include "libs/faults/crash.h"
#include "libs/faults/node_stop.h"
#include "libs/object/errors.h"
#include "libs/object/well_known.h"
#include "pinnace/v1/config.pb.h"

namespace pinnace::api_server {
namespace {

constexpr char kFaultsKey[] = "faults";

// From lines such as "node/node-1 DELAY 2s".
FaultTable FaultsIn(const ObjectPtr& stored) {
  FaultTable faults;
  if (stored == nullptr) return faults;
  auto map = stored->As<v1::ConfigMap>();
  for (const absl::string_view line : absl::StrSplit((*map.mutable_data())[kFaultsKey], '\n')) {
    std::vector<std::string> words = absl::StrSplit(line, ' ');
    words.resize(3);
    v1::Fault::Type type = v1::Fault::TYPE_UNSPECIFIED;
    v1::Fault::Type_Parse(words[1], &type);
    v1::Fault fault = MakeFault(words[0], type);
    fault.set_delay(words[2]);
    if (!words[0].empty() && CheckFault(fault).ok()) faults[words[0]] = std::move(fault);
  }
  return faults;
}

v1::ConfigMap ConfigMapOf(const FaultTable& faults) {
  v1::ConfigMap map;
  map.mutable_metadata()->set_namespace_(kSystemNamespace);
  map.mutable_metadata()->set_name(FaultControl::kConfigMap);
  std::string& text = (*map.mutable_data())[kFaultsKey];
  for (const auto& [target, fault] : faults) {
    absl::StrAppend(&text, target, " ", v1::Fault::Type_Name(fault.type()),
                    fault.delay().empty() ? "" : " ", fault.delay(), "\n");
  }
  return map;
}

v1::Fault::Type CuttingFaultOf(const FaultTable& faults, const std::string& target) {
  const auto found = faults.find(target);
  return found != faults.end() && CutsOff(found->second.type()) ? found->second.type() : kNoFault;
}

}  // namespace

void FaultControl::Inject(const v1::Fault& fault, Reply<FaultChange> reply) {
  const auto targets = ExpandTarget(fault.target(), store_.objects(kinds::kNode));
  if (!targets.ok()) return reply(targets.status());
  if (absl::Status status = CheckFault(fault); !status.ok()) return reply(status);
  FaultTable faults = FaultsIn(Latest());
  std::vector<Write> marks;
  for (const std::string& target : *targets) {
    faults[target] = MakeFault(target, fault.type(), DelayOf(fault));
    const std::optional<std::string> name = NodeOfTarget(target);
    if (!name || fault.type() != v1::Fault::STOP) continue;
    const ObjectPtr node = store_.Latest(kinds::kNode, "", *name);
    if (node != nullptr) marks.push_back(WriteToMarkStopped(*node, clock_.Now()));
  }
  Save(faults, *targets, std::move(marks), std::move(reply));
}

void FaultControl::Heal(const std::string& target, Reply<FaultChange> reply) {
  FaultTable faults = FaultsIn(Latest());
  std::vector<std::string> targets;
  if (target == kAllTargets) {
    for (const auto& [each, fault] : faults) targets.push_back(each);
  } else if (faults.contains(target)) {  // Its node may have been deleted since.
    targets = {target};
  } else {
    const auto expanded = ExpandTarget(target, store_.objects(kinds::kNode));
    if (!expanded.ok()) return reply(expanded.status());
    targets = *expanded;
  }
  for (const std::string& each : targets) faults.erase(each);
  Save(faults, targets, {}, std::move(reply));
}

v1::FaultList FaultControl::List() const {
  v1::FaultList list;
  for (const auto& [target, fault] : gate_.faults()) *list.add_faults() = fault;
  return list;
}

void FaultControl::CrashContainer(const v1::CrashContainerRequest& request,
                                  Reply<v1::CrashContainerResponse> reply) {
  const std::string ns = request.namespace_().empty() ? kDefaultNamespace : request.namespace_();
  const ObjectPtr pod = store_.objects(kinds::kPod).Find(ns, request.pod());
  if (pod == nullptr) return reply(NotFoundError(kinds::kPod, request.pod()));
  absl::StatusOr<Write> write = WriteToCrash(*pod, request.container());
  if (!write.ok()) return reply(write.status());
  Commit({*std::move(write)}, [reply = std::move(reply)](const absl::Status& status) mutable {
    status.ok() ? reply(v1::CrashContainerResponse()) : reply(status);
  });
}

void FaultControl::Refresh() {
  const ObjectPtr& durable = store_.objects(kinds::kConfigMap).Find(kSystemNamespace, kConfigMap);
  if (std::exchange(in_force_, durable) != durable) gate_.SetFaults(FaultsIn(durable));
}

ObjectPtr FaultControl::Latest() const {
  return store_.Latest(kinds::kConfigMap, kSystemNamespace, kConfigMap);
}

std::vector<RealNodeFault> FaultControl::RealNodesAmong(const std::vector<std::string>& targets,
                                                        const FaultTable& before,
                                                        const FaultTable& after) const {
  std::vector<RealNodeFault> nodes;
  for (const std::string& target : targets) {
    const v1::Fault::Type type = CuttingFaultOf(after, target);
    if (type == kNoFault && CuttingFaultOf(before, target) == kNoFault) continue;
    const std::optional<std::string> name = NodeOfTarget(target);
    const ObjectPtr node = name ? store_.Latest(kinds::kNode, "", *name) : nullptr;
    if (node == nullptr) continue;
    if (IsSimulatedNode(Object::Parsed<v1::NodeStatus>(node->status_bytes()))) continue;
    nodes.push_back({node, type});
  }
  return nodes;
}

void FaultControl::Save(const FaultTable& faults, const std::vector<std::string>& targets,
                        std::vector<Write> writes, Reply<FaultChange> reply) {
  const ObjectPtr stored = Latest();
  Store::Waiter done = [this, real_nodes = RealNodesAmong(targets, FaultsIn(stored), faults),
                        reply = std::move(reply)](const absl::Status& status) mutable {
    status.ok() ? reply(FaultChange{List(), std::move(real_nodes)}) : reply(status);
  };
  if (!faults.empty()) {
    const v1::ConfigMap map = ConfigMapOf(faults);
    writes.push_back(stored ? Write::ToUpdate(map) : Write::ToCreate(map));
  } else if (stored != nullptr) {
    writes.push_back(Write::ToDelete(*stored));
  }
  Commit(std::move(writes), std::move(done));
}

void FaultControl::Commit(std::vector<Write> writes, Store::Waiter done) {
  const auto results =
      writes_.Stage({.role = Identity::Role::kApiServer}, {.writes = std::move(writes)});
  absl::Status staged = results.status();
  if (results.ok()) {
    for (const WriteResult& result : *results) staged.Update(result.status);
  }
  store_.WhenDurable([staged, done = std::move(done)](const absl::Status& durable) mutable {
    done(durable.ok() ? staged : durable);
  });
}

std::string NodeConcernedBy(const Write& write, const Store& store) {
  if (write.kind == &kinds::kNode || write.kind == &kinds::kLease) return write.key.name;
  absl::string_view name = write.key.name;
  // An event's name is that of its subject, a dot and a stamp.
  if (write.kind == &kinds::kEvent) name = name.substr(0, name.rfind('.'));
  const ObjectPtr pod = store.Latest(kinds::kPod, write.key.ns, name);
  return std::string(pod != nullptr ? pod->node_name() : write.kind == &kinds::kEvent ? name : "");
}

}  // namespace pinnace::api_server
