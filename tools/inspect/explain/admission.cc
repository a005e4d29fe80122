#include "tools/inspect/explain/admission.h"

#include <tuple>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/kinds/core/pod_defaults.h"
#include "libs/object/conditions.h"
#include "libs/object/quantity.h"
#include "libs/views/pod_status.h"
#include "libs/views/resources.h"
#include "libs/views/workloads.h"
#include "pinnace/v1/daemon_set.pb.h"
#include "pinnace/v1/replication.pb.h"
#include "pinnace/v1/stateful_set.pb.h"
#include "tools/inspect/explain/admission_doubts.h"
#include "tools/inspect/explain/pod_security.h"

namespace pinnace::inspect {
namespace {

// Whether the controller's template is surely the one that the pod was made from.
bool HasTemplateOf(const Object& controller, const Object& pod) {
  const Kind* kind = &controller.kind();
  if (controller.generation() <= 1 || kind == &kinds::kJob) return true;
  if (kind == &kinds::kStatefulSet) {
    const auto status = Object::Parsed<v1::StatefulSetStatus>(controller.status_bytes());
    return status.observed_generation() == controller.generation() &&
           pod.labels().Find(kRevisionHashLabel) == status.update_revision();
  }
  if (kind == &kinds::kDaemonSet) {
    const auto status = Object::Parsed<v1::DaemonSetStatus>(controller.status_bytes());
    return status.observed_generation() == controller.generation() &&
           status.updated_number_scheduled() == status.current_number_scheduled();
  }
  // Whatever manages a ReplicaSet makes a new one for each template.
  return controller.controller() != nullptr;
}

bool IsActiveSiblingOf(const Object& pod, const Object& other) {
  return pod.controller() != nullptr && other.controller() != nullptr &&
         pod.controller()->uid == other.controller()->uid && IsPodActive(pod);
}

// Removes from the mutation the amounts that differ from the LimitRange's defaults. The LimitRange
// may have changed since it gave them to the pod, and then they say nothing of the next pod.
void ForgetStaleDefaults(const Json& limit_range, ObservedMutation& mutation) {
  const auto is_asked = [&](const v1::Container& container) {
    const auto is_same = [&](const v1::Container& each) { return each.name() == container.name(); };
    return absl::c_any_of(mutation.asked.containers(), is_same) ||
           absl::c_any_of(mutation.asked.init_containers(), is_same);
  };
  for (auto* containers :
       {mutation.admitted.mutable_init_containers(), mutation.admitted.mutable_containers()}) {
    for (v1::Container& container : *containers) {
      if (!is_asked(container)) continue;
      for (const auto& [resource, amount] : ResourceList(container.resources().requests())) {
        const std::optional<std::string> current_default = DefaultRequestOf(limit_range, resource);
        if (!current_default ||
            Quantity::ParseOrZero(*current_default) == Quantity::ParseOrZero(amount.value())) {
          continue;
        }
        container.mutable_resources()->mutable_requests()->erase(resource);
        container.mutable_resources()->mutable_limits()->erase(resource);
      }
    }
  }
}

bool HasSameResources(const v1::PodSpec& first, const v1::PodSpec& second) {
  const auto are_same = [](const v1::Container& one, const v1::Container& other) {
    return AmountsOf(one.resources().requests()) == AmountsOf(other.resources().requests()) &&
           AmountsOf(one.resources().limits()) == AmountsOf(other.resources().limits());
  };
  return absl::c_equal(first.containers(), second.containers(), are_same) &&
         absl::c_equal(first.init_containers(), second.init_containers(), are_same);
}

}  // namespace

const DumpedAdmission::Namespace& DumpedAdmission::NamespaceNamed(absl::string_view name) {
  const auto [entry, is_new] = namespaces_.try_emplace(std::string(name));
  Namespace& ns = entry->second;
  // A Pinnace cluster has no admission beyond Pinnace's own, so its pods need not be studied.
  if (!is_new || dump_.is_pinnace) return ns;
  // The best example is the newest pod that is not terminating. Of two pods of one age, the better
  // is the one whose spec has been changed less since.
  const auto rank = [](const Object& pod) {
    return std::tuple(!pod.terminating(), pod.created(), -pod.generation());
  };
  for (const ObjectPtr& pod : dump_.Of(kinds::kPod).InNamespace(name)) {
    ObjectPtr& newest = ns.workloads[WorkloadName::OfPod(*pod)].newest_pod;
    if (newest == nullptr || rank(*newest) < rank(*pod)) newest = pod;
  }
  for (auto& [workload_name, workload] : ns.workloads) {
    LearnFromNewestPod(workload);
    if (workload.newest_pod->Annotation(kLimitRangerAnnotation)) {
      ns.with_limit_range_defaults = workload.newest_pod;
    }
  }
  for (const ObjectPtr& pod : dump_.Of(kinds::kPod).InNamespace(name)) {
    Workload& workload = ns.workloads[WorkloadName::OfPod(*pod)];
    if (IsActiveSiblingOf(*pod, *workload.newest_pod)) workload.additions.KeepLabelsOf(*pod);
  }
  FindWebhooks(ns);
  return ns;
}

void DumpedAdmission::LearnFromNewestPod(Workload& workload) const {
  const Object& pod = *workload.newest_pod;
  const ObjectPtr controller = dump_.ControllerOf(pod);
  if (controller == nullptr || !IsWorkload(controller->kind())) return;
  const auto pod_template = Object::Parsed<v1::PodTemplateSpec>(TemplateOf(*controller));
  const auto admitted = pod.As<v1::Pod>();
  workload.is_exact = HasTemplateOf(*controller, pod);
  workload.additions = AdditionsIn(pod_template, admitted, workload.is_exact);
  workload.triggers = WebhookTriggersIn(pod_template.metadata());
  ObservedMutation& mutation =
      workload.mutation.emplace(MutationOf(pod_template, admitted, workload.is_exact));
  if (!mutation.has_limit_range_defaults) return;
  for (const Json* range : dump_.others.InNamespace(OtherKind::kLimitRange, pod.ns())) {
    ForgetStaleDefaults(*range, mutation);
  }
}

void DumpedAdmission::FindWebhooks(Namespace& ns) {
  std::vector<const Workload*> unmutated;
  for (const auto& [name, workload] : ns.workloads) {
    if (!workload.mutation) continue;
    if (!ShowsWebhook(*workload.mutation)) {
      unmutated.push_back(&workload);
      continue;
    }
    ns.mutated_if_all_are = &workload;
    for (const WebhookTrigger& trigger : workload.triggers) {
      ns.mutated_by_trigger.emplace(trigger, &workload);
    }
  }
  if (!unmutated.empty()) ns.mutated_if_all_are = nullptr;
  for (const Workload* workload : unmutated) {
    ns.triggers_of_unmutated.insert(workload->triggers.begin(), workload->triggers.end());
  }
  for (const WebhookTrigger& trigger : ns.triggers_of_unmutated) {
    ns.mutated_by_trigger.erase(trigger);
  }
}

const DumpedAdmission::Workload* DumpedAdmission::Namespace::WorkloadOf(const Object& pod) const {
  const auto found = workloads.find(WorkloadName::OfPod(pod));
  return found == workloads.end() ? nullptr : &found->second;
}

void DumpedAdmission::Admit(v1::Pod& pod) {
  const Namespace& ns = NamespaceNamed(pod.metadata().namespace_());
  const Workload* own = ns.WorkloadOf(*Object::From(pod));
  for (const Workload* workload : {own, FindWebhookExample(pod, ns, own)}) {
    if (workload == nullptr || !workload->mutation) continue;
    DefaultPod(pod);
    ReplayMutation(*workload->mutation, *pod.mutable_spec());
  }
  if (own != nullptr) own->additions.AddTo(pod);
}

void DumpedAdmission::ChangeNamespace(ObjectPtr ns) { changed_namespaces_.Put(std::move(ns)); }

std::vector<std::string> DumpedAdmission::Doubts(const Object& object) {
  const auto pod = object.As<v1::Pod>();
  const Namespace& ns = NamespaceNamed(object.ns());
  const Workload* own = ns.WorkloadOf(object);
  std::vector<std::string> doubts = LimitRangeDoubts(pod, ns, own);
  if (auto doubt = RuntimeClassDoubt(pod.spec(), own)) doubts.push_back(*std::move(doubt));
  if (auto doubt = PodSecurityDoubt(pod, own)) doubts.push_back(*std::move(doubt));
  if (auto doubt = LostTriggerDoubt(pod, ns, own)) doubts.push_back(*std::move(doubt));
  if (auto doubt = RefusalDoubt(object)) doubts.push_back(*std::move(doubt));
  if (const Workload* example = FindWebhookExample(pod, ns, own)) {
    doubts.push_back(absl::StrCat(
        "a webhook has changed the pod ", example->newest_pod->name(),
        ", and no pod in the dump shows what it would do to this workload's new ones"));
  }
  return doubts;
}

std::vector<std::string> DumpedAdmission::LimitRangeDoubts(const v1::Pod& pod, const Namespace& ns,
                                                           const Workload* own) const {
  std::vector<std::string> doubts;
  for (const Json* range :
       dump_.others.InNamespace(OtherKind::kLimitRange, pod.metadata().namespace_())) {
    if (const std::optional<std::string> what = WhatLimitRangeWouldDo(*range, pod.spec())) {
      doubts.push_back(absl::StrCat("the LimitRange ", NameOfOther(*range), " ", *what,
                                    ", and Pinnace does not model LimitRanges"));
    }
  }
  if (dump_.others.Has(OtherKind::kLimitRange) || ns.with_limit_range_defaults == nullptr) {
    return doubts;
  }
  // The dump lacks the LimitRange. Whatever its bounds are, they allow the resources that the
  // workload's newest pod has.
  if (own != nullptr &&
      HasSameResources(pod.spec(), Object::Parsed<v1::PodSpec>(own->newest_pod->spec_bytes()))) {
    return {};
  }
  return {absl::StrCat("the pod ", ns.with_limit_range_defaults->name(),
                       " shows a LimitRange that is not in the dump; add limitranges")};
}

std::optional<std::string> DumpedAdmission::RuntimeClassDoubt(const v1::PodSpec& spec,
                                                              const Workload* own) const {
  const std::string& name = spec.runtime_class_name();
  if (name.empty() || dump_.is_pinnace) return std::nullopt;
  if (const Json* runtime_class = dump_.others.Find(OtherKind::kRuntimeClass, name)) {
    const std::optional<std::string> what = WhatRuntimeClassWouldDo(*runtime_class, spec);
    if (!what) return std::nullopt;
    return absl::StrCat("the RuntimeClass ", name, " ", *what,
                        ", and Pinnace does not model RuntimeClasses");
  }
  if (dump_.others.Has(OtherKind::kRuntimeClass)) {
    return absl::StrCat("the RuntimeClass ", name,
                        " is not among those in the dump, and a pod is refused without it");
  }
  const bool is_shown =
      own != nullptr &&
      Object::Parsed<v1::PodSpec>(own->newest_pod->spec_bytes()).runtime_class_name() == name;
  if (is_shown) return std::nullopt;
  return absl::StrCat("the RuntimeClass ", name, " is not in the dump; add runtimeclasses");
}

std::optional<std::string> DumpedAdmission::PodSecurityDoubt(const v1::Pod& pod,
                                                             const Workload* own) const {
  const std::string& name = pod.metadata().namespace_();
  const ObjectPtr& dumped = dump_.Of(kinds::kNamespace).Find("", name);
  const ObjectPtr& changed = changed_namespaces_.Find("", name);
  const ObjectPtr& ns = changed != nullptr ? changed : dumped;
  if (ns == nullptr || dump_.is_pinnace) return std::nullopt;
  PodSecurityExample example{.ns = dumped};
  if (own != nullptr) example.pod = own->newest_pod;
  if (own != nullptr && own->is_exact) example.asked = &own->mutation->asked;
  return WhyPodSecurityMayRefuse(*ns, pod, example);
}

// A webhook picks pods by their namespace, labels or annotations. So a webhook may apply to a new
// workload in a namespace where it has changed every workload. It may also apply to any pod that
// gains a trigger which only mutated workloads have.
const DumpedAdmission::Workload* DumpedAdmission::FindWebhookExample(const v1::Pod& pod,
                                                                     const Namespace& ns,
                                                                     const Workload* own) {
  // If the dump lacks the template of the workload's newest pod, the new pod is assumed to be like
  // that pod.
  const bool lacks_template = own != nullptr && !own->mutation;
  if (lacks_template) return nullptr;
  for (const WebhookTrigger& trigger : WebhookTriggersIn(pod.metadata())) {
    const bool is_new = own == nullptr || (!own->triggers.contains(trigger) &&
                                           !own->additions.labels.contains(trigger.key));
    if (!is_new) continue;
    if (ns.mutated_by_trigger.contains(trigger)) return ns.mutated_by_trigger.at(trigger);
    // Only a trigger that addresses a tool counts across namespaces, since different namespaces
    // often have workloads with the same descriptive labels.
    if (AddressesTool(trigger) && MutatedByTriggerAnywhere().contains(trigger)) {
      return MutatedByTriggerAnywhere().at(trigger);
    }
  }
  return own == nullptr ? ns.mutated_if_all_are : nullptr;
}

const DumpedAdmission::WorkloadsByTrigger& DumpedAdmission::MutatedByTriggerAnywhere() {
  if (mutated_by_trigger_anywhere_) return *mutated_by_trigger_anywhere_;
  for (const auto& [key, pod] : dump_.Of(kinds::kPod)) NamespaceNamed(key.ns);
  auto& mutated_by_trigger = mutated_by_trigger_anywhere_.emplace();
  for (const auto& [name, ns] : namespaces_) {
    mutated_by_trigger.insert(ns.mutated_by_trigger.begin(), ns.mutated_by_trigger.end());
  }
  for (const auto& [name, ns] : namespaces_) {
    for (const WebhookTrigger& trigger : ns.triggers_of_unmutated) {
      mutated_by_trigger.erase(trigger);
    }
  }
  return mutated_by_trigger;
}

std::optional<std::string> DumpedAdmission::LostTriggerDoubt(const v1::Pod& pod,
                                                             const Namespace& ns,
                                                             const Workload* own) {
  if (own == nullptr) return std::nullopt;
  const std::set<WebhookTrigger> triggers = WebhookTriggersIn(pod.metadata());
  for (const WebhookTrigger& trigger : own->triggers) {
    if (triggers.contains(trigger) || !ns.mutated_by_trigger.contains(trigger) ||
        !AddressesTool(trigger)) {
      continue;
    }
    return absl::StrCat("a webhook has changed the pod ", own->newest_pod->name(),
                        ", and may treat the new ones differently, as ", trigger.key,
                        " is no longer the same");
  }
  return std::nullopt;
}

std::optional<std::string> DumpedAdmission::RefusalDoubt(const Object& pod) const {
  const ObjectPtr controller = dump_.ControllerOf(pod);
  if (controller == nullptr || dump_.is_pinnace) return std::nullopt;
  const Kind* kind = &controller->kind();
  if (kind != &kinds::kReplicaSet && kind != &kinds::kReplicationController) return std::nullopt;
  // On the wire, a ReplicationController's status is a ReplicaSet's.
  const auto status = Object::Parsed<v1::ReplicaSetStatus>(controller->status_bytes());
  const auto* failure = FindCondition(status.conditions(), "ReplicaFailure");
  if (failure == nullptr || failure->status() != kTrue) return std::nullopt;
  return absl::StrCat("the cluster refuses its pods, by a rule that Pinnace does not model: ",
                      failure->message());
}

}  // namespace pinnace::inspect
