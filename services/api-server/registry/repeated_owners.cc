#include "services/api-server/registry/repeated_owners.h"

#include <string>

#include <absl/container/flat_hash_set.h>

#include "libs/object/encode.h"

namespace pinnace::api_server {

void DropRepeatedOwners(const WriteContext& context, v1::ObjectMeta& metadata) {
  const int stated = metadata.owner_references_size();
  if (stated < 2) return;
  auto& owners = *metadata.mutable_owner_references();
  absl::flat_hash_set<std::string> seen;
  int kept = 0;
  for (int i = 0; i < stated; ++i) {
    if (seen.insert(Encode(owners[i])).second) owners.SwapElements(kept++, i);
  }
  if (kept == stated) return;
  owners.DeleteSubrange(kept, stated - kept);
  if (context.warnings == nullptr) return;
  context.warnings->emplace_back(
      "metadata.ownerReferences: an owner is repeated, and is kept once; remove the duplicate");
}

}  // namespace pinnace::api_server
