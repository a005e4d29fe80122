#include "tools/plan/harm.h"

#include <algorithm>

#include <absl/strings/str_cat.h>

#include "libs/object/conditions.h"
#include "libs/views/jobs.h"
#include "libs/views/scale.h"
#include "libs/views/workloads.h"

namespace pinnace::plan {
namespace {

// Returns the condition that says that the Job fails, or null. FailureTarget is set as soon as the
// outcome is known, and Failed only once the pods have ended.
const v1::JobCondition* FailureIn(const v1::JobStatus& status) {
  for (const char* type : {kJobFailureTarget, kJobFailed}) {
    if (IsConditionTrue(status.conditions(), type)) return FindCondition(status.conditions(), type);
  }
  return nullptr;
}

int PodsWantedByJob(const Object& object) {
  const auto job = object.As<v1::Job>();
  const bool has_outcome = FailureIn(job.status()) != nullptr || FinishTimeOf(job.status()) ||
                           IsConditionTrue(job.status().conditions(), kJobSuccessCriteriaMet);
  if (job.spec().suspend() || has_outcome) return 0;
  // With no count of completions, a Job makes no more pods once one has succeeded.
  if (!job.spec().has_completions()) {
    return job.status().succeeded() > 0 ? 0 : job.spec().parallelism();
  }
  return std::min(job.spec().parallelism(), job.spec().completions() - job.status().succeeded());
}

}  // namespace

std::map<inspect::WorkloadName, PodCounts> PodCountsIn(const inspect::WorkloadIndex& index,
                                                       const AbsentOwners& absent) {
  const inspect::Dump& objects = index.objects();
  std::map<inspect::WorkloadName, PodCounts> all_counts;
  for (const auto& [name, pods] : absent.workloads()) {
    if (!name.Is(kinds::kDaemonSet) && !name.Is(kinds::kJob)) all_counts[name].wanted = pods;
  }
  for (const Kind* kind : inspect::WorkloadIndex::Kinds()) {
    if (!IsScalable(*kind) && kind != &kinds::kJob) continue;
    for (const auto& [key, object] : objects.Of(*kind)) {
      const inspect::WorkloadName name = inspect::WorkloadName::Of(*object);
      // A ReplicaSet is not counted if the Deployment that controls it is counted instead.
      if (!name.Is(*kind) && objects.ControllerOf(*object) != nullptr) continue;
      PodCounts& pod_counts = all_counts[name];
      if (object->terminating()) continue;
      pod_counts.wanted += IsScalable(*kind) ? ReplicasOf(*object) : PodsWantedByJob(*object);
    }
  }
  // The pods of one controller mostly follow one another, so the last lookup is kept.
  absl::string_view controller_uid;
  auto entry = all_counts.end();
  for (const auto& [key, pod] : objects.Of(kinds::kPod)) {
    if (pod->controller() == nullptr || !index.IsServing(*pod)) continue;
    if (controller_uid.empty() || pod->controller()->uid != controller_uid) {
      controller_uid = pod->controller()->uid;
      entry = all_counts.find(inspect::WorkloadName::OfPod(*pod));
    }
    if (entry != all_counts.end()) ++entry->second.ready;
  }
  return all_counts;
}

std::string WhyHarmed(const Harm& counts, const std::string& obstacle) {
  if (counts.ready_after < std::min(counts.ready_before, counts.wanted)) {
    return absl::StrCat("is left with ", counts.ready_after, " of ", counts.wanted, " ready",
                        obstacle.empty() ? "" : ": ", obstacle);
  }
  // A Job serves nobody, so a pause does it no harm.
  if (counts.ready_at_loss == 0 && counts.ready_before > 0 && !counts.workload.Is(kinds::kJob)) {
    return "has no pod ready until they are replaced";
  }
  return "";
}

std::optional<std::string> WhyJobFails(const Object& before, const Object& after) {
  const auto old_status = Object::Parsed<v1::JobStatus>(before.status_bytes());
  const auto status = Object::Parsed<v1::JobStatus>(after.status_bytes());
  if (FailureIn(old_status) != nullptr) return std::nullopt;
  if (const v1::JobCondition* failure = FailureIn(status)) {
    return absl::StrCat("fails: ", failure->reason(), ": ", failure->message());
  }
  if (status.failed_indexes().empty() || status.failed_indexes() == old_status.failed_indexes()) {
    return std::nullopt;
  }
  return absl::StrCat("gives up the indexes ", status.failed_indexes(),
                      ", and so fails when the others end");
}

}  // namespace pinnace::plan
