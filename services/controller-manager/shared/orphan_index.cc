#include "services/controller-manager/shared/orphan_index.h"

#include <string>
#include <utility>

#include "services/controller-manager/shared/index_keys.h"

namespace pinnace::controller_manager {
namespace {

bool CanBeAdopted(const Kind& kind) {
  return &kind == &kinds::kPod || &kind == &kinds::kReplicaSet ||
         &kind == &kinds::kControllerRevision;
}

bool IsOrphan(const Object& object) {
  return object.controller() == nullptr && !object.terminating() && CanBeAdopted(object.kind());
}

}  // namespace

void OrphanIndex::Add(const ObjectPtr& object) {
  if (!IsOrphan(*object)) return;
  for (const std::string& key : IndexKeysOfLabels(object->ns(), object->labels())) {
    by_index_key_.Add(key, object);
  }
}

void OrphanIndex::Remove(const ObjectPtr& object) {
  if (!IsOrphan(*object)) return;
  for (const std::string& key : IndexKeysOfLabels(object->ns(), object->labels())) {
    by_index_key_.Remove(key, object);
  }
}

std::vector<ObjectPtr> OrphanIndex::Matching(const Kind& kind, absl::string_view ns,
                                             const Selector& selector) const {
  const auto count_orphans = [this](absl::string_view key) { return by_index_key_.Count(key); };
  std::vector<ObjectPtr> matching;
  for (const std::string& key : IndexKeysOfSelector(ns, selector, count_orphans)) {
    for (ObjectPtr& orphan : by_index_key_.Get(key)) {
      if (&orphan->kind() == &kind && selector.Matches(orphan->labels())) {
        matching.push_back(std::move(orphan));
      }
    }
  }
  return matching;
}

}  // namespace pinnace::controller_manager
