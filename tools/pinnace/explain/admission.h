#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/pinnace/explain/dump.h"
#include "tools/pinnace/explain/precedent.h"
#include "tools/pinnace/explain/workload_name.h"

namespace pinnace {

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

  // Follows the precedent of the newest pod of the same workload, if there is one.
  void Admit(v1::Pod& pod);
  // A sentence for each thing that may change or refuse the admitted pod in a way that is not
  // known: a LimitRange, a RuntimeClass, a webhook, or whatever refused its workload's last pod.
  // Quotas are the QuotaLedger's.
  std::vector<std::string> Doubts(const Object& pod);

 private:
  struct Workload {
    ObjectPtr newest_pod;
    std::optional<Precedent> precedent;  // Absent unless the dump has that pod's template.
    bool shows_webhook = false;
  };
  using Workloads = std::map<WorkloadName, Workload>;

  const Workloads& WorkloadsIn(absl::string_view ns);
  std::optional<Precedent> PrecedentIn(const Object& pod) const;
  void AddLimitRangeDoubts(const Object& pod, const v1::PodSpec& spec, const Workload* own,
                           std::vector<std::string>& doubts);
  std::optional<std::string> RuntimeClassDoubt(const v1::PodSpec& spec, const Workload* own) const;
  std::optional<std::string> WebhookDoubt(const Object& pod);
  std::optional<std::string> RefusalDoubt(const Object& pod) const;

  const Dump& dump_;
  std::map<std::string, Workloads> namespaces_;
};

}  // namespace pinnace
