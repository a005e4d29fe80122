#pragma once

#include <string>
#include <vector>

#include "libs/object/kind.h"
#include "services/api-server/admission/warnings/warning_index.h"

// Pinnace's own warnings, for a manifest that is valid but will not do what its author meant. Each
// names the field, the particulars and the likely fix. The warnings that Kubernetes gives too are
// in KindRules::Warn. The plugin in warnings.cc decides which of them a write gets.
namespace pinnace::api_server {

// Returns warnings of fields that Pinnace drops or does not act on, one for each sort of field.
// `object` has its defaults, but is not yet prepared or validated.
std::vector<std::string> WarnOfIgnoredFields(const Message& object);

// For a valid object, warns of a topologyKey that no node has and a schedulerName that no profile
// has.
void WarnOfPlacement(const Message& object, const WarningIndex& cluster,
                     std::vector<std::string>& warnings);

// For a valid object, warns of selectors that overlap and of pods that are about to be adopted. At
// worst it goes once through the workloads and the bare pods of the object's namespace.
void WarnOfOwnership(const Message& object, const WarningIndex& cluster,
                     std::vector<std::string>& warnings);

}  // namespace pinnace::api_server
