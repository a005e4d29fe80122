#pragma once

#include <string>
#include <vector>

#include "tools/drill/evidence.h"

namespace pinnace::drill {

// "ready", "terminating", "Pending: 0/3 nodes are available…", and so on.
std::string StateOf(const Object& pod, const Evidence& evidence);

// An indented table of the pods, their nodes and their states. Of many, it shows the unready first.
std::string ListPods(std::vector<ObjectPtr> pods, const Evidence& evidence);

}  // namespace pinnace::drill
