#pragma once

#include "pinnace/config/scheduler.pb.h"
#include "services/scheduler/config/findings.h"
#include "services/scheduler/profile.h"

namespace pinnace::scheduler {

// Works out which rules filter and score, in what order and with what weights.
//
// `multiPoint` edits the default list of plugins, and each of those then runs at every extension
// point that it has, unless that point disables it. Those that a point enables itself run first, if
// they are in the list, and else last. A plugin that is named without a weight gets 1, not its
// default.
void ReadPluginSets(const config::Plugins& plugins, const FieldPath& path, ProfileConfig& profile,
                    Findings& findings);

// Whether there is such a plugin. If not, that is an error, unless it only served volumes in
// v1beta3.
bool CheckPluginName(const std::string& name, const FieldPath& path, Findings& findings);

}  // namespace pinnace::scheduler
