#include "services/api-server/faults/fault_control.h"

#include <optional>

#include <absl/strings/str_cat.h>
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

// Reads a line of the form TARGET TYPE [DELAY], such as "node/node-1 DELAY 2s".
std::optional<v1::Fault> ParseFaultLine(absl::string_view line) {
  std::vector<std::string> words = absl::StrSplit(line, ' ');
  words.resize(3);
  const std::string& target = words[0];
  const std::string& type_name = words[1];
  const std::string& delay = words[2];

  v1::Fault::Type type = v1::Fault::TYPE_UNSPECIFIED;
  v1::Fault::Type_Parse(type_name, &type);
  v1::Fault fault = MakeFault(target, type);
  fault.set_delay(delay);
  if (target.empty() || !CheckFault(fault).ok()) return std::nullopt;
  return fault;
}

// Returns the faults in `config_map`, which may be null.
FaultTable FaultsIn(const ObjectPtr& config_map) {
  FaultTable faults;
  if (config_map == nullptr) return faults;
  auto parsed = config_map->As<v1::ConfigMap>();
  const std::string& text = (*parsed.mutable_data())[kFaultsKey];
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    if (const std::optional<v1::Fault> fault = ParseFaultLine(line)) {
      faults[fault->target()] = *fault;
    }
  }
  return faults;
}

v1::ConfigMap ConfigMapOf(const FaultTable& faults) {
  v1::ConfigMap config_map;
  config_map.mutable_metadata()->set_namespace_(kSystemNamespace);
  config_map.mutable_metadata()->set_name(FaultControl::kConfigMap);
  std::string& text = (*config_map.mutable_data())[kFaultsKey];
  for (const auto& [target, fault] : faults) {
    absl::StrAppend(&text, target, " ", v1::Fault::Type_Name(fault.type()));
    if (!fault.delay().empty()) absl::StrAppend(&text, " ", fault.delay());
    text += '\n';
  }
  return config_map;
}

// Returns the type of the target's fault if it cuts the target off, and otherwise kNoFault.
v1::Fault::Type CuttingFaultOf(const FaultTable& faults, const std::string& target) {
  const auto found = faults.find(target);
  if (found == faults.end() || !CutsOff(found->second.type())) return kNoFault;
  return found->second.type();
}

// Returns the Node that a target names, or null if it names none that exists.
ObjectPtr FindTargetNode(const Store& store, const std::string& target) {
  const std::optional<std::string> name = NodeOfTarget(target);
  return name ? store.Latest(kinds::kNode, "", *name) : nullptr;
}

}  // namespace

void FaultControl::Inject(const v1::Fault& fault, Reply<FaultChange> reply) {
  const absl::StatusOr<std::vector<std::string>> targets =
      ExpandTarget(fault.target(), store_.objects(kinds::kNode));
  if (!targets.ok()) {
    reply(targets.status());
    return;
  }
  if (absl::Status status = CheckFault(fault); !status.ok()) {
    reply(status);
    return;
  }
  FaultTable faults = FaultsIn(LatestConfigMap());
  std::vector<Write> stop_marks;
  for (const std::string& target : *targets) {
    faults[target] = MakeFault(target, fault.type(), DelayOf(fault));
    if (fault.type() != v1::Fault::STOP) continue;
    if (const ObjectPtr node = FindTargetNode(store_, target)) {
      stop_marks.push_back(WriteToMarkStopped(*node, clock_.Now()));
    }
  }
  Save(faults, *targets, std::move(stop_marks), std::move(reply));
}

void FaultControl::Heal(const std::string& target, Reply<FaultChange> reply) {
  FaultTable faults = FaultsIn(LatestConfigMap());
  const absl::StatusOr<std::vector<std::string>> targets = TargetsToHeal(target, faults);
  if (!targets.ok()) {
    reply(targets.status());
    return;
  }
  for (const std::string& healed : *targets) faults.erase(healed);
  Save(faults, *targets, /*writes=*/{}, std::move(reply));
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
  if (pod == nullptr) {
    reply(NotFoundError(kinds::kPod, request.pod()));
    return;
  }
  absl::StatusOr<Write> write = WriteToCrash(*pod, request.container());
  if (!write.ok()) {
    reply(write.status());
    return;
  }
  Commit({*std::move(write)}, [reply = std::move(reply)](const absl::Status& status) mutable {
    if (status.ok()) {
      reply(v1::CrashContainerResponse());
    } else {
      reply(status);
    }
  });
}

void FaultControl::Refresh() {
  const ObjectPtr& durable = store_.objects(kinds::kConfigMap).Find(kSystemNamespace, kConfigMap);
  if (durable == in_force_) return;
  in_force_ = durable;
  gate_.SetFaults(FaultsIn(in_force_));
}

ObjectPtr FaultControl::LatestConfigMap() const {
  return store_.Latest(kinds::kConfigMap, kSystemNamespace, kConfigMap);
}

absl::StatusOr<std::vector<std::string>> FaultControl::TargetsToHeal(
    const std::string& target, const FaultTable& faults) const {
  if (target == kAllTargets) {
    std::vector<std::string> all;
    for (const auto& [faulty, fault] : faults) all.push_back(faulty);
    return all;
  }
  // A target that has a fault needs no looking up, and its node may have been deleted since.
  if (faults.contains(target)) return std::vector<std::string>{target};
  return ExpandTarget(target, store_.objects(kinds::kNode));
}

std::vector<RealNodeFault> FaultControl::RealNodesAmong(const std::vector<std::string>& targets,
                                                        const FaultTable& before,
                                                        const FaultTable& after) const {
  std::vector<RealNodeFault> nodes;
  for (const std::string& target : targets) {
    const v1::Fault::Type type = CuttingFaultOf(after, target);
    if (type == kNoFault && CuttingFaultOf(before, target) == kNoFault) continue;
    const ObjectPtr node = FindTargetNode(store_, target);
    if (node == nullptr) continue;
    if (IsSimulatedNode(Object::Parsed<v1::NodeStatus>(node->status_bytes()))) continue;
    nodes.push_back({node, type});
  }
  return nodes;
}

void FaultControl::Save(const FaultTable& faults, const std::vector<std::string>& targets,
                        std::vector<Write> writes, Reply<FaultChange> reply) {
  const ObjectPtr stored = LatestConfigMap();
  if (!faults.empty()) {
    const v1::ConfigMap config_map = ConfigMapOf(faults);
    writes.push_back(stored ? Write::ToUpdate(config_map) : Write::ToCreate(config_map));
  } else if (stored != nullptr) {
    writes.push_back(Write::ToDelete(*stored));
  }
  std::vector<RealNodeFault> real_nodes = RealNodesAmong(targets, FaultsIn(stored), faults);
  Commit(std::move(writes), [this, real_nodes = std::move(real_nodes),
                             reply = std::move(reply)](const absl::Status& status) mutable {
    if (status.ok()) {
      reply(FaultChange{.faults = List(), .real_nodes = std::move(real_nodes)});
    } else {
      reply(status);
    }
  });
}

void FaultControl::Commit(std::vector<Write> writes, Store::Waiter done) {
  const absl::Status staged = stage_(std::move(writes));
  store_.WhenDurable([staged, done = std::move(done)](const absl::Status& durable) mutable {
    done(durable.ok() ? staged : durable);
  });
}

}  // namespace pinnace::api_server
