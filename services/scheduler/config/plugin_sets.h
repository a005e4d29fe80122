#pragma once

#include "pinnace/config/scheduler.pb.h"
#include "services/scheduler/config/findings.h"
#include "services/scheduler/profile.h"

namespace pinnace::scheduler {

// Works out which rules filter and score, in what order and with what weights.
//
// `multiPoint` edits the default list of plugins. Each plugin in the resulting list runs at every
// extension point that it implements, unless that point disables it. A plugin that is enabled
// directly at an extension point runs first there if it is also in the multiPoint list, and
// otherwise last. A plugin that is named without a weight gets the weight 1, not its default
// weight.
void ReadPluginSets(const config::Plugins& plugins, const FieldPath& path, ProfileConfig& profile,
                    Findings& findings);

// Returns whether there is a plugin of that name. An unknown name is recorded as an error, unless
// it is one of v1beta3's volume limit plugins.
bool CheckPluginName(const std::string& name, const FieldPath& path, Findings& findings);

}  // namespace pinnace::scheduler
