#pragma once

#include <optional>

#include <absl/container/flat_hash_map.h>

#include "libs/object/object_table.h"
#include "libs/views/claims.h"
#include "pinnace/v1/claim.pb.h"
#include "services/scheduler/index/counts.h"
#include "services/scheduler/index/node_table.h"

namespace pinnace::scheduler {

// Tracks the node on which the pods that use each PersistentVolumeClaim must run.
class ClaimNodes {
 public:
  void Apply(const ObjectPtr& before, const ObjectPtr& after) {
    if (after != nullptr) {
      claims_.Put(after);
    } else {
      claims_.Remove(before->ns(), before->name());
    }
  }
  // Counts `pods` more users of the claim on the node. A negative number takes users away.
  void AddUsers(const ObjectKey& claim, NodeId node, int pods) {
    users_[claim].Add(node, pods);
    if (users_[claim].empty()) users_.erase(claim);
  }

  // Returns null if there is no such claim.
  const ObjectPtr& Find(const ObjectKey& claim) const { return claims_.Find(claim); }

  // Returns the node that the claim's annotation names or, until it has one, the node of a pod that
  // uses the claim. Returns nothing for a new claim, and for a claim that is bound to some other
  // sort of volume, as in the dump of another cluster.
  std::optional<absl::string_view> NodeOf(const Object& claim, const NodeTable& nodes) const {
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
