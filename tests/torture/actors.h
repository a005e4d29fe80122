#pragma once

#include <string>

#include "tests/torture/invariants.h"

// The test's own processes. Each is killed and cut off like any other.
namespace pinnace::torture {

// Adds a user who makes, scales, rolls and deletes workloads at random, deletes a namespace while
// they are at work in it, and reports each acknowledgement.
void AddUser(VirtualCluster& cluster, const std::string& name, Invariants& invariants);

// Adds a process that keeps a cache, which the invariants check after each batch. It also races the
// scheduler to bind the pods that have no placement rules.
void AddWatcher(VirtualCluster& cluster, const std::string& name, Invariants& invariants);

// Adds a node whose agent reports which pods it runs.
void AddWatchedNode(VirtualCluster& cluster, const v1::Node& node, Invariants& invariants);

}  // namespace pinnace::torture
