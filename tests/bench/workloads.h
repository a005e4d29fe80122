#pragma once

#include <string>
#include <vector>

#include "libs/client/write.h"
#include "pinnace/v1/deployment.pb.h"
#include "pinnace/v1/replication.pb.h"

namespace pinnace::bench {

inline constexpr int kReplicas = 100;

// PlainSet() and PlainDeployment() return a workload that selects app=APP, and whose pods ask for
// 100m and 128Mi.
v1::ReplicaSet PlainSet(const std::string& app, int replicas = kReplicas);
v1::Deployment PlainDeployment(const std::string& app, int replicas);

struct Workload {
  const char* name;
  std::vector<Write> (*make)(int pods);
};

// Returns all the workloads. The first is "plain": ReplicaSets of kReplicas pods, named app-0,
// app-1 and so on.
const std::vector<Workload>& Workloads();

}  // namespace pinnace::bench
