#pragma once

#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "libs/object/object_key.h"
#include "pinnace/v1/scheduler.pb.h"
#include "services/scheduler/index/cluster_index.h"
#include "services/scheduler/profile.h"
#include "tools/inspect/dump/dump.h"
#include "tools/inspect/explain/admission.h"
#include "tools/inspect/explain/workload.h"

namespace pinnace::inspect {

// A dump, and a scheduler's view of it.
class OfflineCluster {
 public:
  // Prints warnings on the way. `config_file` is a KubeSchedulerConfiguration, or empty.
  static absl::StatusOr<std::unique_ptr<OfflineCluster>> Read(const std::vector<std::string>& paths,
                                                              const std::string& config_file);

  OfflineCluster(Dump dump, std::vector<scheduler::ProfileConfig> profiles);

  const Dump& dump() const { return dump_; }
  // NotFound, with advice, if there is none.
  absl::StatusOr<ObjectPtr> Find(const Kind& kind, const ObjectKey& key) const;
  // The pod in that file, with the defaults, admission and validation that creating it would give.
  absl::StatusOr<ObjectPtr> AdmitPodFile(const std::string& path, const std::string& ns);
  v1::ExplainResponse Explain(const Object& pod);
  // Adds what keeps a new pod of the workload from running, if anything does.
  void CheckTemplate(const Object& workload, WorkloadExplanation& explanation);

  // What the answers so far rest on, and Pinnace does not model. Each is a sentence that names its
  // pod.
  const std::vector<std::string>& doubts() const { return doubts_; }

 private:
  void NoteDoubts(const Object& pod, const std::vector<std::string>& doubts);
  void NoteAdmissionDoubts(const Object& pod);

  const Dump dump_;
  DumpedAdmission admission_{dump_};
  std::vector<std::string> doubts_;
  scheduler::ClusterIndex index_;
  std::vector<scheduler::Profile> profiles_;
};

}  // namespace pinnace::inspect
