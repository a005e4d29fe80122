#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/container/btree_map.h>

#include "libs/object/object_table.h"
#include "libs/object/selector.h"
#include "libs/object/well_known.h"
#include "services/api-server/admission/warnings/names_by_label.h"

namespace pinnace::api_server {

// Which pods a workload selects, and the labels of the pods that it makes.
struct WorkloadLabels {
  // Returns nothing unless `object` is a workload whose selector may clash with another's. That
  // leaves out a Job, and a workload that has a controller: a Deployment stands for its
  // ReplicaSets.
  static std::optional<WorkloadLabels> Of(const Message& object);

  // Whether the workload adopts every bare pod that its selector matches. A Deployment's
  // ReplicaSets also want their template hash, and a StatefulSet wants its own pod names.
  bool AdoptsAnyMatch() const {
    return kind != &kinds::kDeployment && kind != &kinds::kStatefulSet;
  }

  Selector selector;
  StringMap template_labels;
  const Kind* kind = nullptr;
};

// What the warnings need to know of the cluster. A change to a pod that has a controller costs
// nothing.
//
// The index knows only the workloads that have WorkloadLabels and are not being deleted. A bare pod
// is one that has no controller, has not ended and is not being deleted.
class WarningIndex {
 public:
  using Names = NamesByLabel::Names;

  // Returns the title by which the index and the warnings name a workload: `ReplicaSet "web"`.
  static std::string TitleOf(const Kind& kind, absl::string_view name);

  // Updates the index for a change to an object of any kind. `before` is null for a new object, and
  // `after` for a removed one.
  void Apply(const ObjectPtr& before, const ObjectPtr& after);

  // Returns the labels of the workload with that title, which must be in the index.
  const WorkloadLabels& LabelsOf(absl::string_view ns, const std::string& title) const;
  // Returns the titles of the workloads whose selectors match `labels`.
  Names WorkloadsSelecting(absl::string_view ns, const Labels& labels) const;
  // Returns the titles of the workloads whose pods `selector` would match.
  Names WorkloadsWithTemplateMatching(absl::string_view ns, const Selector& selector) const;
  // Returns the names of the bare pods that `selector` matches.
  Names BarePodsMatching(absl::string_view ns, const Selector& selector) const;

  int node_count() const { return node_count_; }
  // For each label key that any node has, how many nodes have it.
  const absl::btree_map<std::string, int>& node_label_keys() const { return node_label_keys_; }
  // The names of the scheduler's profiles, as the scheduler last announced them.
  const std::vector<std::string>& scheduler_profiles() const { return scheduler_profiles_; }

 private:
  struct Workload {
    WorkloadLabels labels;
    // The labels under which `workloads_by_selector_` lists the workload: one In requirement of its
    // selector, or the empty label if the selector has none.
    Requirement indexed_under;
  };

  void ApplyToPod(const ObjectPtr& before, const ObjectPtr& after);
  void ApplyToNode(const ObjectPtr& before, const ObjectPtr& after);
  void ApplyToWorkload(const ObjectPtr& before, const ObjectPtr& after);
  void ApplyToLease(const Object& lease);

  // IndexBarePod() and IndexWorkload() add to the indexes by label if `present`, and otherwise
  // remove from them.
  void IndexBarePod(const Object& pod, bool present);
  void IndexWorkload(const ObjectKey& key, bool present);
  // Adds `change`, which is 1 or -1, to the counts of nodes and of the node's label keys.
  void CountNode(const Object& node, int change);

  absl::btree_map<ObjectKey, Workload> workloads_;  // By namespace and title.
  NamesByLabel workloads_by_selector_;
  NamesByLabel workloads_by_template_;
  ObjectTable bare_pods_;
  NamesByLabel bare_pods_by_label_;
  int node_count_ = 0;
  absl::btree_map<std::string, int> node_label_keys_;
  std::vector<std::string> scheduler_profiles_ = {kDefaultScheduler};
};

}  // namespace pinnace::api_server
