#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libs/object/object.h"
#include "pinnace/v1/stateful_set.pb.h"

// The stable identity of a StatefulSet's pod: its name, its host name and its claims.
namespace pinnace::controller_manager {

// Returns 2 for the pod "db-2" of the set "db", and nothing for a name that is not one of the
// set's.
std::optional<int64_t> OrdinalOf(absl::string_view set, absl::string_view pod);

// Returns "data-db-2" for the template "data" and the pod "db-2".
std::string ClaimName(const v1::PersistentVolumeClaim& claim_template, absl::string_view pod);
// Returns the pod's claim for one template. The claim has all of the template's metadata, owners
// and finalizers included.
v1::PersistentVolumeClaim NewClaim(const v1::StatefulSet& set,
                                   const v1::PersistentVolumeClaim& claim_template,
                                   absl::string_view pod);
// Returns the set's claim templates. Of several with the same name, only the last is returned.
std::vector<const v1::PersistentVolumeClaim*> ClaimTemplatesOf(const v1::StatefulSet& set);

// Returns whether the pod is labelled with its own name.
bool IdentityMatches(const Object& pod);
// Labels a pod with its name and its ordinal.
void SetIdentityLabels(int64_t ordinal, v1::ObjectMeta& pod);
// Returns whether the pod has a volume for each of its claims, which an adopted pod may not.
bool StorageMatches(const v1::StatefulSet& set, const Object& pod);

// Gives a new pod the name, labels, host name and claim volumes of that ordinal.
void SetIdentity(const v1::StatefulSet& set, int64_t ordinal, v1::Pod& pod);

}  // namespace pinnace::controller_manager
