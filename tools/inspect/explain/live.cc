#include "tools/inspect/explain/live.h"

#include <string>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/contracts/scheduler_service.h"
#include "libs/object/encode.h"
#include "tools/inspect/dump/dump.h"
#include "tools/inspect/explain/offline.h"
#include "tools/inspect/explain/scheduler_config.h"
#include "tools/inspect/explain/template_causes.h"

namespace pinnace::inspect {
namespace {

// The running scheduler answers only for pods that exist, so this runs its rules in this process.
absl::Status CheckLiveTemplate(local::Connection& cluster, const std::filesystem::path& folder,
                               const Object& workload, WorkloadExplanation& explanation) {
  absl::StatusOr<scheduler::Config> config = SchedulerConfigOfCluster(folder);
  if (!config.ok()) return config.status();
  const std::string ns(workload.ns());
  absl::StatusOr<Dump> dump = TakeDump(cluster, {{&kinds::kNode},
                                                 {&kinds::kNamespace},
                                                 {&kinds::kPod},
                                                 {&kinds::kPriorityClass},
                                                 {&kinds::kPersistentVolumeClaim, ns}});
  if (!dump.ok()) return dump.status();
  OfflineCluster offline(*std::move(dump), std::move(config->profiles));
  offline.CheckTemplate(workload, explanation);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::ExplainResponse> ExplainLivePod(local::Connection& cluster,
                                                   const ObjectKey& pod) {
  v1::ExplainRequest request;
  request.set_namespace_(pod.ns);
  request.set_pod(pod.name);
  const absl::StatusOr<std::string> reply = cluster.Call(kExplainMethod, request);
  if (!reply.ok()) return reply.status();
  v1::ExplainResponse explanation;
  if (absl::Status status = Decode(*reply, explanation); !status.ok()) return status;
  return explanation;
}

absl::StatusOr<WorkloadExplanation> ExplainLiveWorkload(local::Connection& cluster,
                                                        const std::filesystem::path& folder,
                                                        const Kind& kind, const ObjectKey& key) {
  const absl::StatusOr<ObjectPtr> found = cluster.Get(kind, key);
  if (!found.ok()) return found.status();
  const Object& workload = **found;
  const Selection events{.kind = &kinds::kEvent,
                         .ns = key.ns,
                         .field_selector = absl::StrCat("involvedObject.kind=", kind.name)};
  const absl::StatusOr<Dump> dump = TakeDump(cluster, {{&kinds::kNode},
                                                       {&kinds::kPod, key.ns},
                                                       {&kinds::kReplicaSet, key.ns},
                                                       {&kinds::kPodDisruptionBudget, key.ns},
                                                       events});
  if (!dump.ok()) return dump.status();

  const auto explain_pod = [&](const ObjectPtr& pod) {
    return ExplainLivePod(cluster, pod->key());
  };
  WorkloadExplanation explanation = ExplainWorkload(workload, *dump, explain_pod);
  if (NeedsTemplateCheck(workload, *dump, explanation)) {
    const absl::Status status = CheckLiveTemplate(cluster, folder, workload, explanation);
    if (!status.ok()) return status;
  }
  return explanation;
}

}  // namespace pinnace::inspect
