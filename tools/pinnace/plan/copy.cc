#include "tools/pinnace/plan/copy.h"

#include "libs/api/conditions.h"
#include "libs/api/kind_rules.h"
#include "libs/api/well_known.h"
#include "libs/base/random.h"
#include "libs/codec/object_json.h"
#include "libs/codec/patch/last_applied.h"
#include "pinnace/v1/job.pb.h"
#include "pinnace/v1/namespace.pb.h"
#include "pinnace/v1/node.pb.h"
#include "pinnace/v1/priority_class.pb.h"
#include "tools/pinnace/objects/commands.h"

namespace pinnace::plan {
namespace {

// Only the end matters, and a long grace means few heartbeats.
constexpr absl::Duration kCopysGrace = absl::Hours(1);
constexpr absl::Duration kHorizon = absl::Hours(1);

// A plan's apply removes the fields that the last apply set and the file no longer has, whichever
// tool made that one. No other manager matters, since conflicts are forced.
void HandOverAppliedFields(const Object& object, v1::ObjectMeta& metadata) {
  auto& entries = *metadata.mutable_managed_fields();
  const auto is_irrelevant = [](const v1::ManagedFieldsEntry& entry) {
    return entry.operation() != "Apply" || !entry.subresource().empty();
  };
  entries.erase(std::remove_if(entries.begin(), entries.end(), is_irrelevant), entries.end());
  const auto own =
      std::ranges::find(entries, std::string(kFieldManager), &v1::ManagedFieldsEntry::manager);
  if (own != entries.end()) return;
  if (!entries.empty()) return entries[0].set_manager(kFieldManager);
  if (!object.Annotation("kubectl.kubernetes.io/last-applied-configuration")) return;
  const Schema& schema = Schema::Of(object.kind());
  v1::ManagedFieldsEntry& entry = *entries.Add();
  entry.set_manager(kFieldManager);
  entry.set_operation("Apply");
  entry.set_api_version(std::string(schema.api_version()));
  entry.set_fields_type("FieldsV1");
  entry.mutable_fields_v1()->set_raw(StillAsLastApplied(schema, ToJson(object)).ToFieldsV1());
}

// Makes a dump into what an api-server could have stored.
class Seeder {
 public:
  explicit Seeder(const Dump& dump) : dump_(dump) {
    for (const auto& [kind, table] : dump.tables) {
      for (const auto& [key, object] : table) uids_.insert(object->uid());
    }
    for (const Kind* kind : AllKinds()) {
      if (kind == &kinds::kLease || kind == &kinds::kEvent) continue;
      for (const auto& [key, object] : dump.Of(*kind)) Add(*object);
    }
  }

  std::vector<ObjectPtr> objects;
  absl::Time latest = absl::Now();
  int orphans = 0;  // Pods whose controller is not in the dump.

 private:
  void Add(const Object& object) {
    const std::unique_ptr<Message> message = object.ToMessage();
    v1::ObjectMeta& metadata = MutableMetadataOf(*message);
    latest = std::max(latest, object.created());
    HandOverAppliedFields(object, metadata);
    if (metadata.generation() == 0) metadata.set_generation(1);
    // The garbage collector would delete what has lost its owner.
    auto& owners = *metadata.mutable_owner_references();
    const auto is_missing = [&](const v1::OwnerReference& owner) {
      return !uids_.contains(owner.uid());
    };
    owners.erase(std::remove_if(owners.begin(), owners.end(), is_missing), owners.end());
    if (auto* pod = dynamic_cast<v1::Pod*>(message.get())) {
      if (object.controller() != nullptr && owners.empty()) ++orphans;
      pod->mutable_spec()->clear_active_deadline_seconds();
      AddPriorityClass(pod->spec());
    } else if (auto* job = dynamic_cast<v1::Job*>(message.get())) {
      job->mutable_spec()->clear_active_deadline_seconds();
    }
    if (object.kind().namespaced) AddNamespace(metadata.namespace_());
    Store(*message);
  }

  bool IsMissing(const Kind& kind, const std::string& name) {
    return !name.empty() && dump_.Of(kind).Find("", name) == nullptr &&
           made_up_.emplace(&kind, name).second;
  }

  void AddNamespace(const std::string& name) {
    if (!IsMissing(kinds::kNamespace, name)) return;
    v1::Namespace ns;
    ns.mutable_metadata()->set_name(name);
    ns.mutable_status()->set_phase("Active");
    kinds::kNamespace.rules().SetDefaults(ns);
    Store(ns);
  }

  void AddPriorityClass(const v1::PodSpec& spec) {
    if (!IsMissing(kinds::kPriorityClass, spec.priority_class_name())) return;
    v1::PriorityClass priority;
    priority.mutable_metadata()->set_name(spec.priority_class_name());
    priority.set_value(spec.priority());
    if (spec.has_preemption_policy()) priority.set_preemption_policy(spec.preemption_policy());
    kinds::kPriorityClass.rules().SetDefaults(priority);
    Store(priority);
  }

  void Store(Message& message) {
    if (MetadataOf(message).uid().empty()) MutableMetadataOf(message).set_uid(random_.Uuid());
    Normalize(message);
    objects.push_back(Object::From(message));
  }

  const Dump& dump_;
  absl::flat_hash_set<absl::string_view> uids_;
  std::set<std::pair<const Kind*, std::string>> made_up_;
  Random random_{0};
};

bool IsKnownToBeDown(const v1::Node& node) {
  const v1::NodeCondition* ready = FindCondition(node.status().conditions(), "Ready");
  return ready != nullptr && ready->status() != kTrue;
}

}  // namespace

Copy::Copy(const Dump& dump, const std::string& scheduler_config) {
  Seeder seeder(dump);
  if (seeder.orphans > 0) {
    warnings_.push_back(absl::StrCat(
        "the controllers of ", seeder.orphans,
        " pods are not among the objects, so nothing replaces those pods; dump their kinds too"));
  }
  std::vector<v1::Node> nodes;
  for (const auto& [key, object] : dump.Of(kinds::kNode)) {
    if (auto node = object->As<v1::Node>(); IsKnownToBeDown(node)) {
      silent_.insert(key.name);
      census_.SetDown(key.name, true);
    } else {
      nodes.push_back(std::move(node));
    }
  }
  stage_ = std::make_unique<drill::VirtualStage>(
      VirtualCluster::Options{.nodes = 0,
                              .node_grace = kCopysGrace,
                              .scheduler_config = scheduler_config,
                              .endless_pods = true,
                              .start = seeder.latest,
                              .stored = std::move(seeder.objects)},
      nodes);
  stage_->Observe([this](const ObjectPtr& before, const ObjectPtr& after) {
    census_.Apply(before, after);
    if (after == nullptr && &before->kind() == &kinds::kPod) removed_[before->uid()] = before;
  });
  Settle();

  int changed = 0;
  for (const auto& [key, pod] : census_.objects().Of(kinds::kPod)) {
    const ObjectPtr& original = dump.Of(kinds::kPod).Find(key);
    if (original == nullptr || original->node_name() != pod->node_name()) ++changed;
  }
  if (changed > 0) {
    warnings_.push_back(absl::StrCat("left alone, the cluster makes or places ", changed,
                                     " pods; the plan starts from there"));
  }
}

void Copy::Lose(const std::vector<std::string>& nodes) {
  for (const std::string& node : nodes) {
    if (silent_.insert(node).second) stage_->cluster().Kill(node);
    census_.SetDown(node, true);
  }
}

void Copy::Settle() {
  stage_->cluster().RunFor(kHorizon + (silent_.empty() ? absl::ZeroDuration() : kCopysGrace));
  stage_->cluster().Settle();
}

WorkloadExplanation Copy::Explain(const Object& workload) {
  Dump scene = census_.objects();
  for (const ObjectPtr& event : stage_->cluster().List(kinds::kEvent))
    scene.tables[&kinds::kEvent].Put(event);
  return ExplainWorkload(workload, scene,
                         [&](const ObjectPtr& pod) { return stage_->Explain(pod->key()); });
}

ObjectPtr Copy::FindRemoved(absl::string_view uid) const {
  const auto found = removed_.find(uid);
  return found == removed_.end() ? nullptr : found->second;
}

}  // namespace pinnace::plan
