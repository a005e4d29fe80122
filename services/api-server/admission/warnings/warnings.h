#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "libs/object/kind.h"
#include "services/api-server/registry/advice/advice_index.h"

// Pinnace's own warnings, for a manifest that is valid but will not do what its author meant. Each
// names the field, the particulars and the likely fix. Those that Kubernetes gives too are in
// KindRules::Warn.
namespace pinnace::api_server {

// The most warnings that one write is given, of both sorts together.
inline constexpr size_t kMaxWarnings = 100;

// Warns of fields that Pinnace drops or does not act on, once for each sort of field. `object` has
// its defaults, but is not yet prepared or validated.
std::vector<std::string> WarnOfIgnoredFields(const Message& object);

// For a valid object, warns of a topologyKey that no node has and a schedulerName that no profile
// has.
void WarnOfPlacement(const Message& object, const AdviceIndex& cluster,
                     std::vector<std::string>& warnings);

// For a valid object, warns of selectors that overlap and of pods that are about to be adopted. It
// goes once through the controllers and the bare pods of the object's namespace.
void WarnOfOwnership(const Message& object, const AdviceIndex& cluster,
                     std::vector<std::string>& warnings);

}  // namespace pinnace::api_server
