#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/inspect/dump/dump.h"
#include "tools/inspect/explain/observed_mutation.h"
#include "tools/inspect/explain/webhook_triggers.h"
#include "tools/inspect/explain/workload_additions.h"
#include "tools/inspect/explain/workload_name.h"

namespace pinnace::inspect {

// What a dump shows of how its cluster admits a new pod, beyond what Pinnace does itself.
//
//   DumpedAdmission admission(dump);
//   admission.Admit(pod);  // It gets what the other pods of its workload got.
//   for (const std::string& doubt : admission.Doubts(pod)) ...
//
// A namespace is looked at when a pod of it is first asked about.
class DumpedAdmission {
 public:
  explicit DumpedAdmission(const Dump& dump) : dump_(dump) {}

  // Follows the mutation of the newest pod of the same workload, if there is one, and of a
  // workload whose webhook the pod may meet for the first time.
  void Admit(v1::Pod& pod);
  // A sentence for each thing that may change or refuse the admitted pod in a way that is not
  // known: a LimitRange, a RuntimeClass, Pod Security, a webhook, or whatever refused its
  // workload's last pod. Quotas are the QuotaLedger's.
  std::vector<std::string> Doubts(const Object& pod);
  // Later pods meet this namespace, instead of the dump's of that name.
  void ChangeNamespace(ObjectPtr ns);

 private:
  struct Workload {
    ObjectPtr newest_pod;
    // The rest are set only if the dump has that pod's template.
    std::optional<ObservedMutation> mutation;
    bool is_exact = false;  // Whether the pod was surely made from that template.
    WorkloadAdditions additions;
    std::set<WebhookTrigger> triggers;
  };
  struct Namespace {
    // Null for one with no pod.
    const Workload* WorkloadOf(const Object& pod) const;

    std::map<WorkloadName, Workload> workloads;
    ObjectPtr with_limit_range_defaults;  // One such pod, or null.
    // A workload that a webhook has changed, if it has unmutated none.
    const Workload* mutated_if_all_are = nullptr;
    // The triggers that only changed workloads have, each with one that has it.
    std::map<WebhookTrigger, const Workload*> mutated_by_trigger;
    std::set<WebhookTrigger>
        triggers_of_unmutated;  // Of the workloads that no webhook has changed.
  };

  static void FindWebhooks(Namespace& ns);
  // A changed workload whose webhook may meet the pod too, though `own` does not show that. Or
  // null.
  const Workload* FindWebhookExample(const v1::Pod& pod, const Namespace& ns, const Workload* own);
  // Like Namespace::mutated_by_trigger, for the whole cluster. The first call looks at every
  // namespace.
  const std::map<WebhookTrigger, const Workload*>& MutatedByTriggerAnywhere();
  // A sentence if the pod has lost a trigger that may be why a webhook changed its workload's pods.
  static std::optional<std::string> LostTriggerDoubt(const v1::Pod& pod, const Namespace& ns,
                                                     const Workload* own);

  const Namespace& NamespaceNamed(absl::string_view name);
  void LearnFromNewestPod(Workload& workload) const;
  std::vector<std::string> LimitRangeDoubts(const v1::Pod& pod, const Namespace& ns,
                                            const Workload* own) const;
  std::optional<std::string> RuntimeClassDoubt(const v1::PodSpec& spec, const Workload* own) const;
  std::optional<std::string> PodSecurityDoubt(const v1::Pod& pod, const Workload* own) const;
  std::optional<std::string> RefusalDoubt(const Object& pod) const;

  const Dump& dump_;
  std::map<std::string, Namespace> namespaces_;
  std::optional<std::map<WebhookTrigger, const Workload*>> mutated_by_trigger_anywhere_;
  ObjectTable changed_namespaces_;
};

}  // namespace pinnace::inspect
