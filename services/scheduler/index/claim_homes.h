#pragma once

#include <optional>

#include <absl/container/flat_hash_map.h>

#include "libs/object/object_table.h"
#include "libs/views/claims.h"
#include "pinnace/v1/claim.pb.h"
#include "services/scheduler/index/counts.h"
#include "services/scheduler/index/node_table.h"

namespace pinnace::scheduler {

// The node that each PersistentVolumeClaim ties its pods to.
class ClaimHomes {
 public:
  void Apply(const ObjectPtr& before, const ObjectPtr& after) {
    after ? claims_.Put(after) : claims_.Remove(before->ns(), before->name());
  }
  void AddUsers(const ObjectKey& claim, NodeId node, int pods) {
    users_[claim].Add(node, pods);
    if (users_[claim].empty()) users_.erase(claim);
  }

  // Null when there is none.
  const ObjectPtr& Find(const ObjectKey& claim) const { return claims_.Find(claim); }

  // The node that the claim names or, until it does, that of a pod that uses it. There is none for
  // a new claim, nor for one with a volume of some other sort, as in the dump of another cluster.
  std::optional<absl::string_view> HomeOf(const Object& claim, const NodeTable& nodes) const {
    if (const auto named = claim.Annotation(kClaimNodeAnnotation)) return named;
    const auto users = users_.find(claim.key());
    if (IsClaimBound(claim) || users == users_.end()) return std::nullopt;
    return nodes.name(users->second.begin()->id);
  }

  size_t size() const { return claims_.size() + users_.size(); }

 private:
  ObjectTable claims_;
  absl::flat_hash_map<ObjectKey, Counts> users_;
};

}  // namespace pinnace::scheduler
