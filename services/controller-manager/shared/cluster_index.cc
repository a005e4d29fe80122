#include "services/controller-manager/shared/cluster_index.h"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/object/kind_set.h"

namespace pinnace::controller_manager {
namespace {

bool IsOrphan(const Object& object) {
  const Kind* kind = &object.kind();
  return object.controller() == nullptr && !object.terminating() &&
         (kind == &kinds::kPod || kind == &kinds::kReplicaSet ||
          kind == &kinds::kControllerRevision);
}

}  // namespace

std::vector<const Kind*> CachedKinds() {
  std::vector<const Kind*> cached(BuiltInKinds().begin(), BuiltInKinds().end());
  std::erase(cached, &kinds::kEvent);
  return cached;
}

void ObjectGroups::Add(absl::string_view key, const ObjectPtr& object) {
  groups_[key].insert(object);
}

void ObjectGroups::Remove(absl::string_view key, const ObjectPtr& object) {
  const auto group = groups_.find(key);
  if (group == groups_.end()) return;
  group->second.erase(object);
  if (group->second.empty()) groups_.erase(group);
}

size_t ObjectGroups::Count(absl::string_view key) const {
  const auto group = groups_.find(key);
  return group == groups_.end() ? 0 : group->second.size();
}

bool ObjectGroups::Any(absl::string_view key, absl::FunctionRef<bool(const Object&)> test) const {
  const auto group = groups_.find(key);
  return group != groups_.end() &&
         std::any_of(group->second.begin(), group->second.end(),
                     [&](const ObjectPtr& object) { return test(*object); });
}

std::vector<ObjectPtr> ObjectGroups::Get(absl::string_view key) const {
  const auto group = groups_.find(key);
  if (group == groups_.end()) return {};
  std::vector<ObjectPtr> objects(group->second.begin(), group->second.end());
  std::sort(objects.begin(), objects.end(), [](const ObjectPtr& a, const ObjectPtr& b) {
    return std::tuple(a->kind().number, a->ns(), a->name()) <
           std::tuple(b->kind().number, b->ns(), b->name());
  });
  return objects;
}

std::string LabelKey(absl::string_view ns, absl::string_view key, absl::string_view value) {
  return absl::StrCat(ns, "/", key, "=", value);
}

std::vector<std::string> LabelKeys(absl::string_view ns, const Labels& labels) {
  std::vector<std::string> keys = {std::string(ns)};
  for (const auto& [key, value] : labels) keys.push_back(LabelKey(ns, key, value));
  return keys;
}

std::vector<std::string> SelectorKeys(absl::string_view ns, const Selector& selector,
                                      absl::FunctionRef<size_t(absl::string_view key)> crowd) {
  std::vector<std::string> best = {std::string(ns)};
  size_t least = std::numeric_limits<size_t>::max();
  for (const Requirement& requirement : selector.requirements()) {
    if (requirement.op != Requirement::Operator::kIn) continue;
    std::vector<std::string> keys;
    size_t total = 0;
    for (const std::string& value : requirement.values) {
      total += crowd(keys.emplace_back(LabelKey(ns, requirement.key, value)));
    }
    if (total < least) {
      least = total;
      best = std::move(keys);
    }
  }
  return best;
}

ClusterIndex::ClusterIndex(Informer& informer) {
  for (const Kind* kind : CachedKinds()) {
    informer.OnChange(*kind, [this](const ObjectPtr& before, const ObjectPtr& after) {
      if (before) Remove(before);
      if (after) Add(after);
    });
  }
}

std::vector<ObjectPtr> ClusterIndex::OrphansMatching(const Kind& kind, absl::string_view ns,
                                                     const Selector& selector) const {
  const auto crowd = [this](absl::string_view key) { return orphans_.Count(key); };
  std::vector<ObjectPtr> matching;
  for (const std::string& key : SelectorKeys(ns, selector, crowd)) {
    for (ObjectPtr& each : orphans_.Get(key)) {
      if (&each->kind() == &kind && selector.Matches(each->labels())) {
        matching.push_back(std::move(each));
      }
    }
  }
  return matching;
}

void ClusterIndex::Add(const ObjectPtr& object) {
  for (const Owner& owner : object->owners()) dependents_.Add(owner.uid, object);
  if (!object->node_name().empty()) pods_by_node_.Add(object->node_name(), object);
  if (!IsOrphan(*object)) return;
  for (const std::string& key : LabelKeys(object->ns(), object->labels())) {
    orphans_.Add(key, object);
  }
}

void ClusterIndex::Remove(const ObjectPtr& object) {
  for (const Owner& owner : object->owners()) dependents_.Remove(owner.uid, object);
  if (!object->node_name().empty()) pods_by_node_.Remove(object->node_name(), object);
  if (!IsOrphan(*object)) return;
  for (const std::string& key : LabelKeys(object->ns(), object->labels())) {
    orphans_.Remove(key, object);
  }
}

}  // namespace pinnace::controller_manager
