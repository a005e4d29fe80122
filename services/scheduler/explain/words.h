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
// "a", "a and b", "a, b, c and 4 more". `total` counts those that `first` leaves out, too.
std::string Several(const std::vector<std::string>& first, size_t total);
std::string Several(const std::vector<const IndexedPod*>& pods);

// Moving some pods away, unless they are too many to be a small change.
std::vector<Change> MovingAway(const std::vector<const IndexedPod*>& pods);

// The labels in use among some objects, for telling a misspelt one from one that is only unmet.
class Vocabulary {
 public:
  static Vocabulary OfNodes(const NodeTable& nodes);
  static Vocabulary OfPods(const ClusterIndex& index);

  bool Has(const std::string& key) const { return values_.contains(key); }
  // What a key or value that nothing has was probably meant to be.
  std::optional<std::string> KeyMeantBy(const std::string& key) const;
  std::optional<std::string> ValueMeantBy(const std::string& key, const std::string& value) const;
  // `no node has the label "dsik" (did you mean "disk"?)`, or nothing if something has the key.
  std::optional<std::string> Doubt(const std::string& key) const;
  // The same for a key or a value that the requirement asks for.
  std::optional<std::string> Doubt(const Requirement& requirement) const;

 private:
  explicit Vocabulary(const char* noun) : noun_(noun) {}
  void Add(const Labels& labels);

  const char* noun_;
  std::map<absl::string_view, std::set<absl::string_view>> values_;
};

// Corrects every use in the pod's placement rules of a node label's key, if it looks misspelt.
std::vector<Change> RespellingNodeKey(const Vocabulary& labels, const std::string& key);
// Giving the node a label. An empty value is shown as one to be chosen.
Change Labelling(const std::string& node, const std::string& key, const std::string& value);

}  // namespace pinnace::scheduler
