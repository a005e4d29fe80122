#pragma once

#include <string>
#include <vector>

#include <absl/status/status.h>

#include "pinnace/v1/node.pb.h"
#include "tools/local/cluster/launcher.h"
#include "tools/local/connection.h"

// The calls to the api-server that go with adding, starting and removing nodes.
namespace pinnace::local {

// Asks the api-server to validate a new node in a dry run, so that no agent is given a node that it
// cannot register.
absl::Status CheckNewNode(Connection& connection, v1::Node node);

// Waits as Launcher::AwaitReady() does, but says so if the cause of a failure is a full disk, which
// keeps nodes from reporting.
absl::Status AwaitNodes(Launcher& launcher, const std::vector<std::string>& nodes);

// Deletes the Nodes and their Leases. A missing object is ignored.
absl::Status DeleteNodes(Connection& connection, const std::vector<std::string>& names);

}  // namespace pinnace::local
