#include "tools/local/cluster/readiness.h"

#include "libs/object/well_known.h"
#include "libs/views/node.h"

namespace pinnace::local {

void Readiness::ExpectNode(const std::string& name) {
  nodes_.insert(name);
  unready_nodes_.insert(name);
}

void Readiness::ExpectProcess(const std::string& name, const std::vector<ObjectKey>& leases) {
  silent_processes_.insert(name);
  for (const ObjectKey& lease : leases) process_by_lease_[lease] = name;
}

void Readiness::Observe(const WatchEvent& event) {
  const Object& object = *event.object;
  const bool exists = event.type != WatchEvent::Type::kDeleted;
  if (&object.kind() == &kinds::kLease) {
    const auto process = process_by_lease_.find(object.key());
    if (process != process_by_lease_.end() && exists && object.revision() > start_) {
      silent_processes_.erase(process->second);
    }
  } else if (nodes_.contains(object.name())) {
    if (exists && TakesPods(object)) {
      unready_nodes_.erase(object.name());
    } else {
      unready_nodes_.emplace(object.name());
    }
  }
}

}  // namespace pinnace::local
