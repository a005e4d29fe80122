#pragma once

#include "pinnace/config/scheduler.pb.h"
#include "services/scheduler/config/findings.h"
#include "services/scheduler/rules/options.h"

namespace pinnace::scheduler {

// Reads a profile's pluginConfig, which is at `path`, with Kubernetes' defaults and limits.
void ReadPluginArgs(const config::Profile& profile, const FieldPath& path, RuleOptions& options,
                    Findings& findings);

}  // namespace pinnace::scheduler
