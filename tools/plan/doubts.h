#pragma once

#include <compare>
#include <set>
#include <string>
#include <vector>

#include "tools/inspect/explain/admission.h"
#include "tools/inspect/explain/quota_ledger.h"
#include "tools/inspect/explain/workload_name.h"

namespace pinnace::plan {

// Something that a workload's fate rests on, and that the copy does not model or the dump lacks.
struct Doubt {
  friend auto operator<=>(const Doubt&, const Doubt&) = default;

  inspect::WorkloadName workload;
  std::string reason;
};

// Follows what happens in a copy, and notes each step that the dump's cluster might not take. An
// object that no step touches cannot bear on an answer, and so raises no doubt.
class DoubtLog {
 public:
  DoubtLog(const inspect::Dump& dump, inspect::DumpedAdmission& admission)
      : dump_(dump), admission_(admission) {}

  // Records one change in the copy. `objects` are the copy's objects after that change.
  void OnChange(const ObjectPtr& before, const ObjectPtr& after, const inspect::Dump& objects);
  // Notes the pods that the copy has placed, although the cluster's own scheduler found no node for
  // them. Call this once the copy has first settled.
  void NoteUnexpectedPlacements(const inspect::Dump& objects);
  // Returns the doubts that have been noted since the last call.
  std::set<Doubt> Take();

 private:
  void OnCreated(const Object& object);
  // Handles a pod that has ended, begun to terminate or been removed.
  void OnPodInactive(const Object& pod, const inspect::Dump& objects);
  void Note(const Object& object, const std::vector<std::string>& reasons);

  const inspect::Dump& dump_;
  inspect::DumpedAdmission& admission_;
  inspect::QuotaLedger quotas_{dump_};
  std::set<Doubt> doubts_;
};

}  // namespace pinnace::plan
