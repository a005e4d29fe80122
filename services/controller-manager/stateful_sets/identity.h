#pragma once

#include <optional>
#include <string>

#include "libs/api/object.h"
#include "pinnace/v1/stateful_set.pb.h"

// What a StatefulSet's pod has that lasts: its name, its host name and its claims.
namespace pinnace {

// 2 for the pod "db-2" of the set "db". Nothing for a name that is not one of the set's.
std::optional<int64_t> OrdinalOf(absl::string_view set, absl::string_view pod);

std::string ClaimName(const v1::PersistentVolumeClaim& claim_template, absl::string_view pod);
v1::PersistentVolumeClaim NewClaim(const v1::StatefulSet& set,
                                   const v1::PersistentVolumeClaim& claim_template,
                                   absl::string_view pod);

// Makes a pod of some version of the template into the one with that ordinal.
void GiveIdentity(const v1::StatefulSet& set, int64_t ordinal, v1::Pod& pod);

}  // namespace pinnace
