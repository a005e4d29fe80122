#pragma once

#include "pinnace/config/scheduler.pb.h"
#include "services/scheduler/config/findings.h"
#include "services/scheduler/profile.h"

namespace pinnace::scheduler {

// Works out which rules filter and score, in what order and with what weights.
//
// `multiPoint` edits the default list of plugins, and each of those then runs at every extension
// point that it has, unless that point disables it. A plugin that an extension point enables itself
// runs first if it is in that list too, and otherwise last. A plugin that is named without a weight
// gets 1, not its default.
void ReadPluginSets(const config::Plugins& plugins, const FieldPath& path, ProfileConfig& profile,
                    Findings& findings);

// Returns whether there is a plugin of that name. An unknown name is recorded as an error, unless
// it is one of v1beta3's volume limit plugins.
bool CheckPluginName(const std::string& name, const FieldPath& path, Findings& findings);

}  // namespace pinnace::scheduler
