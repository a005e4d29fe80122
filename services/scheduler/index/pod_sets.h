#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/string_view.h>

#include "libs/object/labels.h"
#include "libs/object/object.h"
#include "libs/object/selector.h"
#include "services/scheduler/index/counts.h"
#include "services/scheduler/index/pool.h"

// Keeps track of which pods each selector matches, so that no decision has to test one.
//
// Pods with the same namespace and labels form a LabelClass, and a distinct selector is a PodSet.
// A class and a set are compared once, when the later of them appears. They find each other through
// an inverted index: a class is listed under its namespace and each of its labels, and a set under
// the rarest namespace or label that it requires. A set is compared with every class only if it
// requires none, such as `app notin (x)` over all namespaces.
namespace pinnace::scheduler {

class LabelClass;
class PodSet;
class PodSetIndex;
class Tally;

// Selects pods by their labels and namespace.
struct PodMatcher {
  std::optional<Selector> selector;  // Without a selector, no pod matches.
  // A pod's namespace must be listed or selected.
  std::vector<std::string> namespaces;
  std::optional<Selector> namespace_selector;
};

// An interned label, label key or namespace, with its entries in the inverted index.
struct Posting {
  absl::flat_hash_set<LabelClass*> classes;
  absl::flat_hash_set<PodSet*> sets;
};

// The pods that have one namespace and one set of labels.
class LabelClass {
 public:
  LabelClass(PodSetIndex& index, absl::string_view key);
  LabelClass(const LabelClass&) = delete;
  ~LabelClass();

  absl::string_view ns() const { return ns_; }
  const Labels& labels() const { return labels_; }
  // The sets that this class is in, in no order.
  const std::vector<PodSet*>& sets() const { return sets_; }
  bool IsIn(const PodSet& set) const;

  // Counts pods of this class onto a node, or off it, in every tally of its sets.
  void Add(uint32_t node, int pods, bool terminating);

 private:
  friend class PodSet;
  friend class PodSetIndex;
  friend class Tally;

  void JoinSets();
  void LeaveSets();
  // Counts all the pods of this class into a tally if `times` is 1, and out of it if `times` is -1.
  void CountInto(Tally& tally, int times) const;

  PodSetIndex& index_;
  absl::string_view ns_;
  Labels labels_;
  std::vector<std::shared_ptr<Posting>> postings_;
  std::vector<PodSet*> sets_;
  Counts pods_;       // By node.
  Counts live_pods_;  // By node, without the pods that are terminating.
};

// The pods that meet all of some matchers.
class PodSet {
 public:
  PodSet(PodSetIndex& index, std::vector<PodMatcher> matchers);
  PodSet(const PodSet&) = delete;
  ~PodSet();

  const std::vector<PodMatcher>& matchers() const { return matchers_; }
  // The tallies that are about this set, in no order.
  const std::vector<Tally*>& tallies() const { return tallies_; }

 private:
  friend class LabelClass;
  friend class Tally;

  bool Matches(const LabelClass& pods) const;
  // Returns the keys of the least crowded postings that list each member of the set exactly once.
  std::vector<std::string> ChooseAnchors() const;

  PodSetIndex& index_;
  const std::vector<PodMatcher> matchers_;
  std::vector<std::shared_ptr<Posting>> anchors_;
  absl::flat_hash_set<LabelClass*> members_;
  std::vector<Tally*> tallies_;
};

// Makes classes and sets, and must outlive them.
class PodSetIndex {
 public:
  std::shared_ptr<LabelClass> ClassOf(const Object& pod);
  std::shared_ptr<PodSet> SetOf(std::vector<PodMatcher> matchers);

  // Sets a Namespace, or removes it if `ns` is null. Returns whether its labels changed. An unknown
  // namespace has no labels.
  bool SetNamespace(absl::string_view name, ObjectPtr ns);

  size_t entries() const {
    return postings_.size() + classes_.size() + sets_.size() + namespaces_.size();
  }

 private:
  friend class LabelClass;
  friend class PodSet;

  std::shared_ptr<Posting> PostingOf(absl::string_view key);
  const Labels& LabelsOfNamespace(absl::string_view name) const;

  Pool<Posting> postings_;
  Pool<LabelClass> classes_;
  Pool<PodSet> sets_;
  absl::flat_hash_map<std::string, ObjectPtr> namespaces_;
  const Labels no_labels_;
};

// Returns a text that is the same for pods with the same namespace and labels.
std::string LabelClassKey(const Object& pod);

}  // namespace pinnace::scheduler
