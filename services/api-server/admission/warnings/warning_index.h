#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/container/btree_map.h>

#include "libs/object/object_table.h"
#include "libs/object/selector.h"
#include "libs/object/well_known.h"
#include "services/api-server/registry/advice/names_by_label.h"

namespace pinnace::api_server {

// What a controller of pods selects, and the labels of the pods that it makes.
struct PodClaim {
  // Nothing for a kind that is no such controller.
  static std::optional<PodClaim> Of(const Message& object);

  Selector selector;
  StringMap template_labels;
  const Kind* kind = nullptr;

  // A Deployment's sets want their hash too, and a StatefulSet wants its own names.
  bool adopts_any_match() const {
    return kind != &kinds::kDeployment && kind != &kinds::kStatefulSet;
  }
};

// What warnings need to know of the cluster. A change to a pod that has a controller costs nothing.
class AdviceIndex {
 public:
  using Names = NamesByLabel::Names;
  // A controller goes by its kind and name: `ReplicaSet "web"`.
  static std::string TitleOf(const Kind& kind, absl::string_view name);

  // Takes a change to an object of any kind. Either may be null.
  void Apply(const ObjectPtr& before, const ObjectPtr& after);

  // These three know only of controllers that are not being deleted.
  const PodClaim& ClaimOf(absl::string_view ns, const std::string& title) const;
  Names ControllersSelecting(absl::string_view ns, const Labels& labels) const;
  Names ControllersWithTemplateMatching(absl::string_view ns, const Selector& selector) const;
  // Those without a controller, unless they have ended or are being deleted.
  Names BarePodsMatching(absl::string_view ns, const Selector& selector) const;
  int node_count() const { return node_count_; }
  // How many nodes have each label key.
  const absl::btree_map<std::string, int>& node_label_keys() const { return node_label_keys_; }
  // As the scheduler last announced them.
  const std::vector<std::string>& profiles() const { return profiles_; }

 private:
  void ApplyToController(const ObjectPtr& before, const ObjectPtr& after);
  void FileController(absl::string_view ns, const std::string& title, bool filed);
  void FileBarePod(const Object& pod, bool filed);
  void CountNode(const Object& node, int step);

  struct Controller {
    PodClaim claim;
    Requirement filed_under;  // One of its selector's, or if that has no In, the empty label.
  };

  absl::btree_map<ObjectKey, Controller> controllers_;  // By namespace and title.
  NamesByLabel by_selector_;
  NamesByLabel by_template_;
  NamesByLabel bare_pods_by_label_;
  ObjectTable bare_pods_;
  int node_count_ = 0;
  absl::btree_map<std::string, int> node_label_keys_;
  std::vector<std::string> profiles_ = {kDefaultScheduler};
};

}  // namespace pinnace::api_server
