#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tools/pinnace/drill/census.h"
#include "tools/pinnace/drill/stages/virtual_stage.h"
#include "tools/pinnace/explain/workload.h"

namespace pinnace::plan {

// A cluster's objects, run by the real cores on virtual time. Whatever is done to it changes
// nothing elsewhere.
//
// Its nodes are simulated, so a pod that is placed becomes ready, and none ever exits. It has first
// been left alone, so what the cluster was about to do anyway is not put down to a later change.
class Copy {
 public:
  // `scheduler_config` is the text of a valid KubeSchedulerConfiguration, or empty.
  Copy(const Dump& dump, const std::string& scheduler_config);

  drill::Stage& stage() { return *stage_; }
  const drill::Census& census() const { return census_; }
  // How the copy differs from what it was made of.
  const std::vector<std::string>& warnings() const { return warnings_; }

  // The nodes fall silent for good.
  void Lose(const std::vector<std::string>& nodes);
  // Lets pass the time in which silent nodes are noticed, tolerations run out and rollouts end.
  void Settle();

  WorkloadExplanation Explain(const Object& workload);
  // The pod with that uid as it last was, if it has been removed.
  ObjectPtr FindRemoved(absl::string_view uid) const;

 private:
  std::vector<std::string> warnings_;
  drill::Census census_;
  absl::flat_hash_map<std::string, ObjectPtr> removed_;
  std::set<std::string> silent_;
  std::unique_ptr<drill::VirtualStage> stage_;
};

}  // namespace pinnace::plan
