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
//   admission.Admit(pod);  // Changes the pod as admission changed its siblings.
//   for (const std::string& doubt : admission.Doubts(pod)) ...
//
// A namespace's pods are studied when a pod of that namespace is first asked about.
class DumpedAdmission {
 public:
  explicit DumpedAdmission(const Dump& dump) : dump_(dump) {}

  // Changes the pod as admission changed the newest pod of the same workload, if there is one. If a
  // webhook that has changed another workload may newly apply to the pod, the pod also gets that
  // workload's changes.
  void Admit(v1::Pod& pod);
  // Returns a sentence for each thing that may change or refuse the admitted pod in a way that is
  // not known: a LimitRange, a RuntimeClass, Pod Security, a webhook, or whatever refused the
  // workload's last pod. QuotaLedger does the same for quotas.
  std::vector<std::string> Doubts(const Object& pod);
  // Uses `ns` for later pods, instead of the dump's Namespace of that name.
  void ChangeNamespace(ObjectPtr ns);

 private:
  struct Workload {
    ObjectPtr newest_pod;
    // The remaining fields are set only if the dump has the template of `newest_pod`.
    std::optional<ObservedMutation> mutation;
    bool is_exact = false;  // Whether the pod was surely made from that very template.
    WorkloadAdditions additions;
    std::set<WebhookTrigger> triggers;  // The template's labels and annotations.
  };
  using WorkloadsByTrigger = std::map<WebhookTrigger, const Workload*>;

  // What the dump shows of one namespace. A workload is "mutated" if a webhook has changed its
  // newest pod.
  struct Namespace {
    // Returns the pod's workload, or null if the dump has no pod of that workload.
    const Workload* WorkloadOf(const Object& pod) const;

    std::map<WorkloadName, Workload> workloads;
    ObjectPtr with_limit_range_defaults;  // A pod that got defaults from a LimitRange, or null.
    // One mutated workload, if the namespace has no unmutated one. Otherwise null.
    const Workload* mutated_if_all_are = nullptr;
    // The triggers that only mutated workloads have, each with one workload that has it.
    WorkloadsByTrigger mutated_by_trigger;
    std::set<WebhookTrigger> triggers_of_unmutated;
  };

  // In the functions below, `own` is the new pod's workload, or null if the dump has no pod of it.

  // Sorts the namespace's workloads into the mutated and the unmutated.
  static void FindWebhooks(Namespace& ns);
  // Returns a mutated workload whose webhook may apply to the pod too, although `own` shows no sign
  // of that webhook. Returns null if there is none.
  const Workload* FindWebhookExample(const v1::Pod& pod, const Namespace& ns, const Workload* own);
  // Returns what Namespace::mutated_by_trigger holds, but for the whole cluster. The first call
  // studies every namespace.
  const WorkloadsByTrigger& MutatedByTriggerAnywhere();
  // Returns a doubt if the pod has lost a trigger that may be why a webhook changed its workload's
  // pods.
  static std::optional<std::string> LostTriggerDoubt(const v1::Pod& pod, const Namespace& ns,
                                                     const Workload* own);

  // Returns what the dump shows of the namespace, and studies its pods on the first call.
  const Namespace& NamespaceNamed(absl::string_view name);
  void LearnFromNewestPod(Workload& workload) const;
  std::vector<std::string> LimitRangeDoubts(const v1::Pod& pod, const Namespace& ns,
                                            const Workload* own) const;
  std::optional<std::string> RuntimeClassDoubt(const v1::PodSpec& spec, const Workload* own) const;
  std::optional<std::string> PodSecurityDoubt(const v1::Pod& pod, const Workload* own) const;
  std::optional<std::string> RefusalDoubt(const Object& pod) const;

  const Dump& dump_;
  std::map<std::string, Namespace> namespaces_;
  std::optional<WorkloadsByTrigger> mutated_by_trigger_anywhere_;
  ObjectTable changed_namespaces_;
};

}  // namespace pinnace::inspect
