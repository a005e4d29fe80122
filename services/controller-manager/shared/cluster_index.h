#pragma once

#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/functional/function_ref.h>
#include <absl/strings/string_view.h>

#include "libs/client/informer.h"
#include "libs/object/object.h"
#include "libs/object/selector.h"

namespace pinnace::controller_manager {

// Every kind but Event: there is an event for each pod, and no controller acts on one.
std::vector<const Kind*> CachedKinds();

// Objects filed under text keys. Objects are told apart by uid.
class ObjectGroups {
 public:
  void Add(absl::string_view key, const ObjectPtr& object);
  void Remove(absl::string_view key, const ObjectPtr& object);

  size_t Count(absl::string_view key) const;
  bool Any(absl::string_view key, absl::FunctionRef<bool(const Object&)> test) const;
  // Ordered by kind, namespace and name.
  std::vector<ObjectPtr> Get(absl::string_view key) const;

 private:
  struct UidHash {
    size_t operator()(const ObjectPtr& object) const { return absl::HashOf(object->uid()); }
  };
  struct SameUid {
    bool operator()(const ObjectPtr& a, const ObjectPtr& b) const { return a->uid() == b->uid(); }
  };

  absl::flat_hash_map<std::string, absl::flat_hash_set<ObjectPtr, UidHash, SameUid>> groups_;
};

// Labels and selectors meet in an index through shared keys: a selector can match only an object
// that has one of the selector's keys.
//
//   LabelKeys("shop", {app: web})         // "shop", "shop/app=web"
//   SelectorKeys("shop", "app in (a,b)")  // "shop/app=a", "shop/app=b"
//   SelectorKeys("shop", "app")           // "shop"
std::string LabelKey(absl::string_view ns, absl::string_view key, absl::string_view value);
std::vector<std::string> LabelKeys(absl::string_view ns, const Labels& labels);
// Uses the requirement whose keys are the least crowded.
std::vector<std::string> SelectorKeys(absl::string_view ns, const Selector& selector,
                                      absl::FunctionRef<size_t(absl::string_view key)> crowd);

// The ways into the cache other than by name, which spare controllers from scanning it.
class ClusterIndex {
 public:
  explicit ClusterIndex(Informer& informer);

  // Objects of every cached kind, by the uid of each of their owners.
  const ObjectGroups& dependents() const { return dependents_; }
  // Bound pods, by the name of their node, whether or not it exists.
  const ObjectGroups& pods_by_node() const { return pods_by_node_; }
  // Pods, ReplicaSets or ControllerRevisions that have no controller and are not being deleted.
  std::vector<ObjectPtr> OrphansMatching(const Kind& kind, absl::string_view ns,
                                         const Selector& selector) const;

 private:
  void Add(const ObjectPtr& object);
  void Remove(const ObjectPtr& object);

  ObjectGroups dependents_;
  ObjectGroups pods_by_node_;
  ObjectGroups orphans_;
};

}  // namespace pinnace::controller_manager
