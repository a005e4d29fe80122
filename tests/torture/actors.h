#pragma once

#include <string>

#include "tests/torture/invariants.h"

// The torture test's own processes. Faults hit them as they hit the cluster's components.
namespace pinnace::torture {

// Adds a user who creates, scales, updates and deletes workloads at random, deletes a namespace
// while workloads run in it, and reports each acknowledged write to `invariants`.
void AddUser(VirtualCluster& cluster, const std::string& name, Invariants& invariants);

// Adds a user whose definitions come and go, while their objects own pods and each other.
void AddOperator(VirtualCluster& cluster, const std::string& name, Invariants& invariants);

// Adds a process that keeps a cache, which the invariants check after each batch. It also races the
// scheduler to bind the pods that have no placement rules.
void AddWatcher(VirtualCluster& cluster, const std::string& name, Invariants& invariants);

// Adds a node whose agent reports which pods it runs.
void AddWatchedNode(VirtualCluster& cluster, const v1::Node& node, Invariants& invariants);

}  // namespace pinnace::torture
