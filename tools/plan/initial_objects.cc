#include "tools/plan/initial_objects.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include <absl/container/flat_hash_set.h>

#include "libs/base/random.h"
#include "libs/catalog/kind_rules.h"
#include "libs/codec/object_json.h"
#include "libs/codec/patch/last_applied.h"
#include "libs/kinds/built_in.h"
#include "libs/object/kind_set.h"
#include "libs/object/times.h"
#include "libs/object/well_known.h"
#include "libs/views/claims.h"
#include "libs/views/workloads.h"
#include "pinnace/v1/claim.pb.h"
#include "pinnace/v1/job.pb.h"
#include "pinnace/v1/namespace.pb.h"
#include "pinnace/v1/priority_class.pb.h"
#include "services/controller-manager/jobs/job_pods.h"
#include "tools/inspect/apply/applying.h"
#include "tools/plan/conversion_webhooks.h"
#include "tools/plan/revisions.h"

namespace pinnace::plan {
namespace {

// The garbage collector spares an object whose owner is of a kind that it cannot look up.
constexpr char kAbsentApiVersion[] = "absent.pinnace.dev/v1";

// Makes Pinnace's field manager the owner of the fields that were last applied, whichever tool
// applied them. A plan's apply then removes those that its file no longer has. No other manager
// matters, since conflicts are forced.
void HandOverAppliedFields(const Object& object, const Catalog& catalog, v1::ObjectMeta& metadata) {
  auto& entries = *metadata.mutable_managed_fields();
  const auto is_irrelevant = [](const v1::ManagedFieldsEntry& entry) {
    return entry.operation() != "Apply" || !entry.subresource().empty();
  };
  entries.erase(std::remove_if(entries.begin(), entries.end(), is_irrelevant), entries.end());
  const auto own = std::ranges::find(entries, std::string(inspect::kFieldManager),
                                     &v1::ManagedFieldsEntry::manager);
  if (own != entries.end()) return;
  if (!entries.empty()) {
    entries[0].set_manager(inspect::kFieldManager);
    return;
  }
  if (!object.Annotation(kLastAppliedAnnotation)) return;
  const KindVersion* served = catalog.Find(object.ApiVersion(), object.kind().plural);
  if (served == nullptr) return;
  const Schema& schema = served->schema();
  v1::ManagedFieldsEntry& entry = *entries.Add();
  entry.set_manager(inspect::kFieldManager);
  entry.set_operation("Apply");
  entry.set_api_version(served->ApiVersion());
  entry.set_fields_type("FieldsV1");
  entry.mutable_fields_v1()->set_raw(StillAsLastApplied(schema, ToJson(object)).ToFieldsV1());
}

// Removes the finalizer that keeps a pod until its Job has counted it. The pod's Job is not in the
// copy, so nothing else would remove the finalizer.
void DropJobTracking(v1::ObjectMeta& metadata) {
  auto& finalizers = *metadata.mutable_finalizers();
  finalizers.erase(
      std::remove(finalizers.begin(), finalizers.end(), controller_manager::kJobTrackingFinalizer),
      finalizers.end());
}

class InitialObjectsBuilder {
 public:
  InitialObjectsBuilder(const inspect::Dump& dump, const AbsentOwners& absent,
                        const BrokenTemplates& broken_templates)
      : dump_(dump), absent_(absent), broken_templates_(broken_templates) {}

  InitialObjects Build() && {
    for (const auto& [key, set] : dump_.Of(kinds::kReplicaSet)) {
      if (set->controller() != nullptr) owners_of_sets_.insert(set->controller()->uid);
    }
    for (const auto& [kind, objects] : dump_.tables) {
      if (kind == &kinds::kLease || kind == &kinds::kEvent) continue;
      for (const auto& [key, object] : objects) {
        if (!WouldMakeItsPodsAgain(*object)) Add(*object);
      }
    }
    for (v1::ControllerRevision& revision : MissingRevisions(dump_)) Store(revision);
    return std::move(result_);
  }

 private:
  // Whether the object is a Deployment whose pods are in the dump and whose ReplicaSets are not. A
  // Deployment finds its pods only through its ReplicaSets.
  bool WouldMakeItsPodsAgain(const Object& object) const {
    return &object.kind() == &kinds::kDeployment && !owners_of_sets_.contains(object.uid()) &&
           absent_.workloads().contains(inspect::WorkloadName::Of(object));
  }

  void Add(const Object& object) {
    const std::unique_ptr<Message> message = object.ToMessage();
    v1::ObjectMeta& metadata = MutableMetadataOf(*message);
    result_.latest = std::max(result_.latest, object.created());
    HandOverAppliedFields(object, catalog_, metadata);
    if (metadata.generation() == 0) metadata.set_generation(1);
    ShieldFromCollection(object, metadata);
    if (auto* pod = dynamic_cast<v1::Pod*>(message.get())) {
      pod->mutable_spec()->clear_active_deadline_seconds();
      const bool has_node = !object.node_name().empty();
      ScriptProblem(has_node ? ProblemOf(object) : broken_templates_.Of(object), *pod);
      if (HasAbsentController(object, dump_)) DropJobTracking(metadata);
      AddPriorityClass(pod->spec());
      AddClaims(object);
    } else if (auto* job = dynamic_cast<v1::Job*>(message.get())) {
      job->mutable_spec()->clear_active_deadline_seconds();
    } else if (auto* definition = dynamic_cast<CustomResourceDefinition*>(message.get())) {
      DropConversionWebhook(*definition);
    }
    if (object.kind().namespaced) AddNamespace(metadata.namespace_());
    Store(*message);
  }

  // Keeps the garbage collector from deleting an object because the dump lacks one of its owners.
  // `metadata` is the object's own, and is changed.
  void ShieldFromCollection(const Object& object, v1::ObjectMeta& metadata) const {
    for (int i = metadata.owner_references_size() - 1; i >= 0; --i) {
      const Owner& owner = object.owners()[i];
      if (dump_.FindOwner(object, owner) != nullptr) continue;
      const Kind* kind = BuiltInKinds().FindByName(owner.api_version, owner.kind);
      // A custom kind needs the shield too, as the dump or the change may define it.
      if (kind == nullptr || (owner.controller && IsWorkload(*kind))) {
        metadata.mutable_owner_references(i)->set_api_version(kAbsentApiVersion);
      } else {
        metadata.mutable_owner_references()->DeleteSubrange(i, 1);
      }
    }
  }

  // Returns true if the dump lacks the object and it has not been made up yet. The caller must then
  // make it up.
  bool StartMakingUp(const Kind& kind, const ObjectKey& key) {
    return !key.name.empty() && dump_.Of(kind).Find(key) == nullptr &&
           made_up_.emplace(&kind, key).second;
  }

  void AddNamespace(const std::string& name) {
    if (!StartMakingUp(kinds::kNamespace, {.name = name})) return;
    v1::Namespace ns;
    ns.mutable_metadata()->set_name(name);
    ns.mutable_status()->set_phase("Active");
    BuiltInRulesOf(kinds::kNamespace).SetDefaults(ns);
    Store(ns);
  }

  void AddPriorityClass(const v1::PodSpec& spec) {
    // If the dump has PriorityClasses, then one that it lacks has been deleted.
    if (!dump_.Of(kinds::kPriorityClass).empty()) return;
    if (!StartMakingUp(kinds::kPriorityClass, {.name = spec.priority_class_name()})) return;
    v1::PriorityClass priority;
    priority.mutable_metadata()->set_name(spec.priority_class_name());
    priority.set_value(spec.priority());
    if (spec.has_preemption_policy()) priority.set_preemption_policy(spec.preemption_policy());
    BuiltInRulesOf(kinds::kPriorityClass).SetDefaults(priority);
    Store(priority);
  }

  // Makes up the claims of a pod that has a node. They must exist, or the pod would not have been
  // placed.
  void AddClaims(const Object& pod) {
    if (pod.node_name().empty() || !dump_.Of(kinds::kPersistentVolumeClaim).empty()) return;
    for (const absl::string_view name : ClaimsOf(pod)) {
      const ObjectKey key{std::string(pod.ns()), std::string(name)};
      if (!StartMakingUp(kinds::kPersistentVolumeClaim, key)) continue;
      v1::PersistentVolumeClaim claim;
      claim.mutable_metadata()->set_namespace_(key.ns);
      claim.mutable_metadata()->set_name(key.name);
      claim.mutable_spec()->add_access_modes("ReadWriteOnce");
      (*claim.mutable_spec()->mutable_resources()->mutable_requests())["storage"].set_value("1");
      BuiltInRulesOf(kinds::kPersistentVolumeClaim).SetDefaults(claim);
      Store(claim);
    }
  }

  void Store(Message& message) {
    v1::ObjectMeta& metadata = MutableMetadataOf(message);
    if (metadata.uid().empty()) metadata.set_uid(random_.Uuid());
    if (!metadata.has_creation_timestamp()) {
      *metadata.mutable_creation_timestamp() = ToTimestamp(result_.latest);
    }
    Normalize(message);
    result_.objects.push_back(Object::From(message));
  }

  const inspect::Dump& dump_;
  const Catalog catalog_ = dump_.MakeCatalog();
  const AbsentOwners& absent_;
  const BrokenTemplates& broken_templates_;
  // The uids of the ReplicaSets' controllers.
  absl::flat_hash_set<absl::string_view> owners_of_sets_;
  std::set<std::pair<const Kind*, ObjectKey>> made_up_;
  Random random_{0};
  InitialObjects result_{.latest = absl::Now()};
};

}  // namespace

InitialObjects InitialObjectsOf(const inspect::Dump& dump, const AbsentOwners& absent,
                                const BrokenTemplates& broken_templates) {
  return InitialObjectsBuilder(dump, absent, broken_templates).Build();
}

}  // namespace pinnace::plan
