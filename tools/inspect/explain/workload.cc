#include "tools/inspect/explain/workload.h"

#include <map>
#include <set>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/base/text.h"
#include "libs/object/conditions.h"
#include "libs/views/budgets.h"
#include "libs/views/events.h"
#include "libs/views/jobs.h"
#include "libs/views/pod_status.h"
#include "libs/views/scale.h"
#include "libs/views/workloads.h"
#include "pinnace/v1/daemon_set.pb.h"
#include "pinnace/v1/deployment.pb.h"
#include "pinnace/v1/event.pb.h"
#include "pinnace/v1/node.pb.h"
#include "pinnace/v1/replication.pb.h"
#include "pinnace/v1/stateful_set.pb.h"
#include "tools/inspect/explain/pod_causes.h"
#include "tools/inspect/explain/template_causes.h"

namespace pinnace::inspect {
namespace {

constexpr size_t kMostPodsAskedAbout = 10;
constexpr size_t kMostPodsNamed = 5;

struct Counts {
  int wanted = 0;
  int present = 0;
  int updated = 0;
  int available = 0;
  int64_t observed_generation = 0;
};

void Summarize(const Object& workload, Counts counts, WorkloadExplanation& out) {
  const bool seen = counts.observed_generation >= workload.generation();
  out.settled = seen && counts.present == counts.wanted && counts.updated == counts.wanted &&
                counts.available == counts.wanted;
  out.summary = absl::StrCat(counts.wanted, " wanted, ", counts.present, " present, ",
                             counts.updated, " up to date, ", counts.available, " available");
  if (!seen) {
    out.causes.push_back({Cause::Type::kNotObserved,
                          "Its controller has not seen its latest change.",
                          {"check that the controller-manager is running"}});
  }
}

template <typename Status>
void NoteCondition(const Status& status, const char* type, const char* if_status,
                   WorkloadExplanation& out) {
  const auto* condition = FindCondition(status.conditions(), type);
  if (condition != nullptr && condition->status() == if_status) {
    out.causes.push_back(Cause::Reported(condition->reason(), condition->message()));
  }
}

void NoteOnDelete(const std::string& strategy, int outdated, WorkloadExplanation& out) {
  if (strategy != "OnDelete" || outdated <= 0) return;
  out.causes.push_back(
      {Cause::Type::kOnDelete, "Its update strategy replaces a pod only when that is deleted."});
}

void ExamineSpecAndStatus(const Object& workload, WorkloadExplanation& out) {
  if (&workload.kind() == &kinds::kDeployment) {
    const auto deployment = workload.As<v1::Deployment>();
    const v1::DeploymentStatus& status = deployment.status();
    Summarize(workload,
              {deployment.spec().replicas(), status.replicas(), status.updated_replicas(),
               status.available_replicas(), status.observed_generation()},
              out);
    if (deployment.spec().paused()) {
      out.causes.push_back(
          {Cause::Type::kPaused, "Its rollouts are paused.", {"run `kubectl rollout resume`"}});
    }
    NoteCondition(status, "Progressing", kFalse, out);
    NoteCondition(status, "ReplicaFailure", kTrue, out);
  } else if (&workload.kind() == &kinds::kStatefulSet) {
    const auto set = workload.As<v1::StatefulSet>();
    const v1::StatefulSetStatus& status = set.status();
    Summarize(workload,
              {set.spec().replicas(), status.replicas(), status.updated_replicas(),
               status.available_replicas(), status.observed_generation()},
              out);
    NoteOnDelete(set.spec().update_strategy().type(), status.replicas() - status.updated_replicas(),
                 out);
    const int partition = set.spec().update_strategy().rolling_update().partition();
    if (partition > 0 && status.current_revision() != status.update_revision()) {
      out.causes.push_back(
          {Cause::Type::kPartition,
           absl::StrCat("Its first ", partition, " pods are kept at the old version."),
           {"lower the partition"}});
    }
    if (status.replicas() < set.spec().replicas() &&
        status.available_replicas() < status.replicas() &&
        set.spec().pod_management_policy() != "Parallel") {
      out.causes.push_back(
          {Cause::Type::kWaitingInOrder, "It makes a pod only when all before it are available."});
    }
  } else if (&workload.kind() == &kinds::kDaemonSet) {
    const auto set = workload.As<v1::DaemonSet>();
    const v1::DaemonSetStatus& status = set.status();
    Summarize(workload,
              {status.desired_number_scheduled(), status.current_number_scheduled(),
               status.updated_number_scheduled(), status.number_available(),
               status.observed_generation()},
              out);
    NoteOnDelete(set.spec().update_strategy().type(),
                 status.current_number_scheduled() - status.updated_number_scheduled(), out);
  } else if (&workload.kind() == &kinds::kJob) {
    const auto status = Object::Parsed<v1::JobStatus>(workload.status_bytes());
    out.settled = IsConditionTrue(status.conditions(), kJobComplete);
    out.summary = absl::StrCat(status.succeeded(), " succeeded, ", status.active(), " active, ",
                               status.failed(), " failed");
    NoteCondition(status, kJobSuspended, kTrue, out);
    NoteCondition(status, kJobFailed, kTrue, out);
  } else {  // On the wire, a ReplicationController's status is a ReplicaSet's.
    const auto status = Object::Parsed<v1::ReplicaSetStatus>(workload.status_bytes());
    Summarize(workload,
              {ReplicasOf(workload), status.replicas(), status.replicas(),
               status.available_replicas(), status.observed_generation()},
              out);
    NoteCondition(status, "ReplicaFailure", kTrue, out);
  }
}

void AddCause(Cause cause, const Object& pod, WorkloadExplanation& out) {
  const auto same = absl::c_find_if(out.causes, [&](const auto& each) {
    return each.message == cause.message && each.advice == cause.advice;
  });
  (same != out.causes.end() ? *same : out.causes.emplace_back(std::move(cause)))
      .pods.emplace_back(pod.name());
}

void ExaminePods(const std::vector<ObjectPtr>& pods, const Dump& cluster, PodExplainer explain_pod,
                 WorkloadExplanation& out) {
  std::map<absl::string_view, Cause> by_spec;  // Pods that are alike wait alike.
  for (const ObjectPtr& pod : pods) {
    if (auto cause = CauseInPod(*pod, cluster)) {
      AddCause(*std::move(cause), *pod, out);
    } else if (pod->node_name().empty() && !HasEnded(*pod)) {
      if (!by_spec.contains(pod->spec_bytes()) && by_spec.size() < kMostPodsAskedAbout) {
        by_spec[pod->spec_bytes()] = CauseOfUnscheduledPod(*pod, pods, explain_pod(pod));
      }
      const auto known = by_spec.find(pod->spec_bytes());
      AddCause(
          known != by_spec.end()
              ? known->second
              : Cause{Cause::Type::kNotScheduled, "Has no node.", {"see why, with `explain POD`"}},
          *pod, out);
    }
  }
}

// A Deployment or ReplicaSet has a condition for this. The other kinds have only an event.
void ExamineRefusals(const Object& workload, const Dump& cluster, WorkloadExplanation& out) {
  if (out.settled) return;
  ObjectPtr latest;
  for (const ObjectPtr& event : cluster.Of(kinds::kEvent).InNamespace(workload.ns())) {
    const bool concerns_it = InvolvedUidOf(*event) == workload.uid();
    if (concerns_it && (latest == nullptr || event->revision() > latest->revision())) {
      latest = event;
    }
  }
  if (latest == nullptr) return;
  const auto event = latest->As<v1::Event>();
  Cause cause = Cause::Reported(event.reason(), event.message());
  const auto is_refusal = [](const Cause& each) { return each.type == Cause::Type::kFailedCreate; };
  if (is_refusal(cause) && absl::c_none_of(out.causes, is_refusal)) {
    out.causes.push_back(std::move(cause));
  }
}

// A budget holds up only evictions, so it is a cause for the pods that are on a cordoned node.
void ExamineBudgets(const std::vector<ObjectPtr>& pods, const Dump& cluster,
                    WorkloadExplanation& out) {
  for (const auto& [key, budget] : cluster.Of(kinds::kPodDisruptionBudget)) {
    const auto status = Object::Parsed<v1::PodDisruptionBudgetStatus>(budget->status_bytes());
    if (status.disruptions_allowed() > 0) continue;
    Cause cause{
        Cause::Type::kDisruptionBudget,
        absl::StrCat("The budget ", key.name, " allows no eviction, so a drain waits: it needs ",
                     status.desired_healthy(), " healthy pods, and has ", status.current_healthy(),
                     "."),
        {"add a replica", "loosen the budget"}};
    bool guards = false;
    for (const ObjectPtr& pod : pods) {
      if (pod->terminating() || HasEnded(*pod) || !Guards(*budget, *pod)) continue;
      guards = true;
      const ObjectPtr& node = cluster.Of(kinds::kNode).Find("", pod->node_name());
      if (node && Object::Parsed<v1::NodeSpec>(node->spec_bytes()).unschedulable()) {
        cause.pods.emplace_back(pod->name());
      }
    }
    if (guards) out.causes.push_back(std::move(cause));
  }
}

// Pods that a node refuses or removes come and go too quickly to tell why.
void ExaminePinnedNode(const Object& workload, const Dump& cluster, WorkloadExplanation& out) {
  if (out.settled) return;
  const auto pod_template = Object::Parsed<v1::PodTemplateSpec>(TemplateOf(workload));
  if (auto cause = CauseInPinnedNode(pod_template.spec(), cluster)) {
    out.causes.push_back(*std::move(cause));
  }
}

}  // namespace

bool IsSettled(const Object& workload) {
  WorkloadExplanation out;
  ExamineSpecAndStatus(workload, out);
  return out.settled;
}

std::vector<ObjectPtr> PodsOfWorkload(const Object& workload, const Dump& cluster) {
  std::set<absl::string_view> owners = {workload.uid()};
  const auto is_foreign = [&](const ObjectPtr& each) {
    return each->controller() == nullptr || !owners.contains(each->controller()->uid);
  };
  for (const ObjectPtr& set : cluster.Of(kinds::kReplicaSet).InNamespace(workload.ns())) {
    if (!is_foreign(set)) owners.insert(set->uid());
  }
  std::vector<ObjectPtr> pods = cluster.Of(kinds::kPod).InNamespace(workload.ns());
  std::erase_if(pods, is_foreign);
  return pods;
}

WorkloadExplanation ExplainWorkload(const Object& workload, const Dump& cluster,
                                    PodExplainer explain_pod) {
  WorkloadExplanation out{.workload =
                              absl::StrCat(workload.kind().name, " ", workload.key().ToString())};
  ExamineSpecAndStatus(workload, out);
  const std::vector<ObjectPtr> pods = PodsOfWorkload(workload, cluster);
  ExaminePinnedNode(workload, cluster, out);
  ExaminePods(pods, cluster, explain_pod, out);
  ExamineRefusals(workload, cluster, out);
  ExamineBudgets(pods, cluster, out);
  if (!out.settled && out.causes.empty()) {
    out.causes.push_back({Cause::Type::kInProgress,
                          "Nothing is in its way. Its pods may be at work, waiting out "
                          "minReadySeconds or a back-off, or about to be made.",
                          {"`describe` shows its events, among them any pod that was refused"}});
  }
  return out;
}

std::string WorkloadExplanation::ToText() const {
  std::string text = absl::StrCat(workload, settled ? " is" : " is not",
                                  " at its desired state: ", summary, ".\n");
  for (const Cause& cause : causes) {
    absl::StrAppend(&text, "\n", cause.reason());
    if (!cause.pods.empty()) absl::StrAppend(&text, ": ", NameSome(cause.pods, kMostPodsNamed));
    absl::StrAppend(&text, "\n  ", cause.message, "\n");
    for (const std::string& each : cause.advice) absl::StrAppend(&text, "  - ", each, "\n");
  }
  return text;
}

Json WorkloadExplanation::ToJson() const {
  using boost::json::array;
  array list;
  for (const Cause& cause : causes) {
    list.push_back({{"reason", std::string(cause.reason())},
                    {"message", cause.message},
                    {"advice", array(cause.advice.begin(), cause.advice.end())},
                    {"pods", array(cause.pods.begin(), cause.pods.end())}});
  }
  return {{"workload", workload},
          {"settled", settled},
          {"summary", summary},
          {"causes", std::move(list)}};
}

}  // namespace pinnace::inspect
