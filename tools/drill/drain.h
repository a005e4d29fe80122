#pragma once

#include <map>
#include <string>
#include <vector>

#include "tools/drill/stages/stage.h"
#include "tools/inspect/census.h"

namespace pinnace::drill {

// Whether it is a DaemonSet's pod or the mirror of a static one, which a drain leaves alone.
bool BelongsToItsNode(const Object& pod);

absl::Status SetCordoned(Stage& stage, const std::vector<std::string>& nodes, bool cordoned);

// As `kubectl drain --ignore-daemonsets --force`: cordons the nodes, and asks for each pod's
// eviction until it has gone. Returns those that are still there after `limit`, each with what
// holds it.
absl::StatusOr<std::map<ObjectKey, std::string>> DrainNodes(Stage& stage,
                                                            const inspect::Census& census,
                                                            const std::vector<std::string>& nodes,
                                                            absl::Duration limit);

}  // namespace pinnace::drill
