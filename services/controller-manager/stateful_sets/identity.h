#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libs/object/object.h"
#include "pinnace/v1/stateful_set.pb.h"

// What a StatefulSet's pod has that lasts: its name, its host name and its claims.
namespace pinnace::controller_manager {

// 2 for the pod "db-2" of the set "db". Nothing for a name that is not one of the set's.
std::optional<int64_t> OrdinalOf(absl::string_view set, absl::string_view pod);

std::string ClaimName(const v1::PersistentVolumeClaim& claim_template, absl::string_view pod);
// The claim has all of its template's metadata, owners and finalizers included.
v1::PersistentVolumeClaim NewClaim(const v1::StatefulSet& set,
                                   const v1::PersistentVolumeClaim& claim_template,
                                   absl::string_view pod);
// The set's claim templates. Of several with one name, the last counts.
std::vector<const v1::PersistentVolumeClaim*> ClaimTemplatesOf(const v1::StatefulSet& set);

// Whether the pod is labelled with its own name.
bool IdentityMatches(const Object& pod);
// Labels a pod with its name and its ordinal.
void SetIdentityLabels(int64_t ordinal, v1::ObjectMeta& pod);
// Whether the pod has a volume for each of its claims. One that was adopted may not.
bool StorageMatches(const v1::StatefulSet& set, const Object& pod);

// Makes a pod of some version of the template into the one with that ordinal.
void GiveIdentity(const v1::StatefulSet& set, int64_t ordinal, v1::Pod& pod);

}  // namespace pinnace::controller_manager
