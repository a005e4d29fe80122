#pragma once

#include <string>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>

#include "libs/base/environment.h"
#include "libs/object/object.h"
#include "services/controller-manager/shared/object_groups.h"

namespace pinnace::controller_manager {

// The custom objects that the collector has seen removed. A definition goes moments after its last
// object, so the collector may find the kind undefined by the time that it looks at the dependents.
// This record tells it that their owner is gone, and not merely unknown.
//
// An object is remembered for at least half a minute, for the dependents that its controller was
// still creating, and then for as long as it has dependents.
class RemovedOwners {
 public:
  // `dependents` holds objects by the uid of each of their owners.
  RemovedOwners(Environment env, const ObjectGroups& dependents)
      : env_(env), dependents_(dependents) {}

  void Add(const Object& removed);
  // Returns the kind of the removed object with this uid, or null if none is remembered.
  const Kind* KindOf(absl::string_view uid) const;

 private:
  struct Removal {
    const Kind* kind = nullptr;
    absl::Time time;
  };

  void SweepLater();
  void Sweep();

  Environment env_;
  const ObjectGroups& dependents_;
  absl::flat_hash_map<std::string, Removal> by_uid_;
  Timer sweep_;  // Runs whenever `by_uid_` is not empty.
};

}  // namespace pinnace::controller_manager
