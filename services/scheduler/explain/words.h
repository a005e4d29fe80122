#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "services/scheduler/explain/case.h"

// Phrases that several examiners use.
namespace pinnace::scheduler {

std::string NameOf(const IndexedPod& pod);     // "default/web"
std::string WordsFor(const v1::Taint& taint);  // "gpu=yes:NoSchedule"
// Lists names in prose: "a", "a and b", or "a, b, c and 4 more". `first` holds the first few of
// `total` names.
std::string ListInProse(const std::vector<std::string>& first, size_t total);
std::string ListInProse(const std::vector<const IndexedPod*>& pods);

// Returns the change that moves the pods away, or no change if there are too many pods.
std::vector<Change> MovingAway(const std::vector<const IndexedPod*>& pods);

// The labels in use among some objects, for telling a misspelt label from one that is merely not
// matched.
class LabelsInUse {
 public:
  static LabelsInUse OfNodes(const NodeTable& nodes);
  static LabelsInUse OfPods(const ClusterIndex& index);

  bool Has(const std::string& key) const { return values_.contains(key); }
  // For a key or value that no object has, KeyMeantBy() and ValueMeantBy() return the key or value
  // that was probably meant.
  std::optional<std::string> KeyMeantBy(const std::string& key) const;
  std::optional<std::string> ValueMeantBy(const std::string& key, const std::string& value) const;
  // Returns `no node has the label "dsik" (did you mean "disk"?)`, or nothing if some object has
  // the key.
  std::optional<std::string> DescribeIfUnused(const std::string& key) const;
  // Returns a text like the overload above if no object has the key or the value that `requirement`
  // asks for.
  std::optional<std::string> DescribeIfUnused(const Requirement& requirement) const;

 private:
  explicit LabelsInUse(const char* noun) : noun_(noun) {}
  void Add(const Labels& labels);

  const char* noun_;
  std::map<absl::string_view, std::set<absl::string_view>> values_;
};

// If `key` looks like a misspelt node label, returns the change that corrects it throughout the
// pod's placement rules.
std::vector<Change> RespellingNodeKey(const LabelsInUse& labels, const std::string& key);
// Returns the change that gives the node a label. If the value is empty, the change's `words` name
// only the key.
Change Labelling(const std::string& node, const std::string& key, const std::string& value);

}  // namespace pinnace::scheduler
