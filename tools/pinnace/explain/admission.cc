#include "tools/pinnace/explain/admission.h"

#include <tuple>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/api/conditions.h"
#include "libs/api/quantity.h"
#include "libs/api/resources.h"
#include "libs/api/rules/pod_defaults.h"
#include "libs/api/workloads.h"
#include "pinnace/v1/daemon_set.pb.h"
#include "pinnace/v1/replication.pb.h"
#include "pinnace/v1/stateful_set.pb.h"
#include "tools/pinnace/explain/admission_doubts.h"

namespace pinnace {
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

// A LimitRange may have changed since it gave the pod its requests. Those then show nothing.
void ForgetStaleDefaults(const Json& limit_range, Precedent& precedent) {
  const auto is_asked = [&](const v1::Container& container) {
    const auto is_same = [&](const v1::Container& each) { return each.name() == container.name(); };
    return absl::c_any_of(precedent.asked.containers(), is_same) ||
           absl::c_any_of(precedent.asked.init_containers(), is_same);
  };
  for (auto* containers :
       {precedent.admitted.mutable_init_containers(), precedent.admitted.mutable_containers()}) {
    for (v1::Container& container : *containers) {
      if (!is_asked(container)) continue;
      for (const auto& [resource, amount] : ResourceList(container.resources().requests())) {
        const std::optional<std::string> usual = DefaultRequestOf(limit_range, resource);
        if (!usual || Quantity::ParseOrZero(*usual) == Quantity::ParseOrZero(amount.value())) {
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

const DumpedAdmission::Workloads& DumpedAdmission::WorkloadsIn(absl::string_view ns) {
  const auto [entry, is_new] = namespaces_.try_emplace(std::string(ns));
  Workloads& workloads = entry->second;
  // Pinnace has no admission that the cores do not do themselves.
  if (!is_new || dump_.is_pinnace) return workloads;
  for (const ObjectPtr& pod : dump_.Of(kinds::kPod).InNamespace(ns)) {
    ObjectPtr& newest = workloads[WorkloadName::OfPod(*pod)].newest_pod;
    const auto rank = [](const Object& each) {
      return std::tuple(!each.terminating(), each.created(), -each.generation());
    };
    if (newest == nullptr || rank(*newest) < rank(*pod)) newest = pod;
  }
  for (auto& [name, workload] : workloads) {
    workload.precedent = PrecedentIn(*workload.newest_pod);
    workload.shows_webhook = workload.precedent && ShowsWebhook(*workload.precedent);
  }
  return workloads;
}

std::optional<Precedent> DumpedAdmission::PrecedentIn(const Object& pod) const {
  const ObjectPtr controller = dump_.ControllerOf(pod);
  if (controller == nullptr || TemplateFieldOf(controller->kind()) == 0) return std::nullopt;
  Precedent precedent = PrecedentOf(Object::Parsed<v1::PodTemplateSpec>(TemplateOf(*controller)),
                                    pod.As<v1::Pod>(), HasTemplateOf(*controller, pod));
  if (precedent.has_limit_range_defaults) {
    for (const Json* range : dump_.others.InNamespace(OtherKind::kLimitRange, pod.ns())) {
      ForgetStaleDefaults(*range, precedent);
    }
  }
  return precedent;
}

void DumpedAdmission::Admit(v1::Pod& pod) {
  const Workloads& workloads = WorkloadsIn(pod.metadata().namespace_());
  const auto own = workloads.find(WorkloadName::OfPod(*Object::From(pod)));
  if (own == workloads.end() || !own->second.precedent) return;
  DefaultPod(pod);
  FollowPrecedent(*own->second.precedent, *pod.mutable_spec());
}

std::vector<std::string> DumpedAdmission::Doubts(const Object& pod) {
  const auto spec = Object::Parsed<v1::PodSpec>(pod.spec_bytes());
  const Workloads& workloads = WorkloadsIn(pod.ns());
  const auto found = workloads.find(WorkloadName::OfPod(pod));
  const Workload* own = found == workloads.end() ? nullptr : &found->second;

  std::vector<std::string> doubts;
  AddLimitRangeDoubts(pod, spec, own, doubts);
  if (auto doubt = RuntimeClassDoubt(spec, own)) doubts.push_back(*std::move(doubt));
  if (auto doubt = own == nullptr ? WebhookDoubt(pod) : std::nullopt) {
    doubts.push_back(*std::move(doubt));
  }
  if (auto doubt = RefusalDoubt(pod)) doubts.push_back(*std::move(doubt));
  return doubts;
}

void DumpedAdmission::AddLimitRangeDoubts(const Object& pod, const v1::PodSpec& spec,
                                          const Workload* own, std::vector<std::string>& doubts) {
  for (const Json* range : dump_.others.InNamespace(OtherKind::kLimitRange, pod.ns())) {
    if (const std::optional<std::string> what = WhatLimitRangeWouldDo(*range, spec)) {
      doubts.push_back(absl::StrCat("the LimitRange ", NameOfOther(*range), " ", *what,
                                    ", and Pinnace does not model LimitRanges"));
    }
  }
  if (dump_.others.Has(OtherKind::kLimitRange)) return;
  // Whatever the LimitRange says, it lets through what it has let through before.
  if (own != nullptr &&
      HasSameResources(spec, Object::Parsed<v1::PodSpec>(own->newest_pod->spec_bytes()))) {
    return;
  }
  for (const auto& [name, workload] : WorkloadsIn(pod.ns())) {
    if (!workload.newest_pod->Annotation(kLimitRangerAnnotation)) continue;
    doubts.push_back(absl::StrCat("the pod ", workload.newest_pod->name(),
                                  " shows a LimitRange that is not in the dump; add limitranges"));
    return;
  }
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

// A webhook picks pods by their namespace or their labels. So it spares a new workload only if it
// has spared another, and the new one has no label that sets the changed workloads apart.
std::optional<std::string> DumpedAdmission::WebhookDoubt(const Object& pod) {
  std::vector<const Object*> changed;
  std::vector<const Object*> spared;
  for (const auto& [name, workload] : WorkloadsIn(pod.ns())) {
    if (!workload.precedent) continue;
    (workload.shows_webhook ? changed : spared).push_back(workload.newest_pod.get());
  }
  for (const Object* witness : changed) {
    const auto may_be_picked_by = [&](const Labels::Label& label) {
      const auto has_it = [&](const Object* each) {
        return each->labels().Find(label.first) == label.second;
      };
      return has_it(witness) && absl::c_none_of(spared, has_it);
    };
    if (!spared.empty() && absl::c_none_of(pod.labels(), may_be_picked_by)) continue;
    return absl::StrCat("a webhook has changed the pod ", witness->name(),
                        ", and no pod in the dump shows what it would do to this workload's");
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

}  // namespace pinnace
