#pragma once

#include <cstdint>
#include <string>

#include <google/protobuf/timestamp.pb.h>

#include "pinnace/v1/pod.pb.h"

namespace pinnace {

// A pod in a few words, as `kubectl get pods` puts it. Sidecars count as containers.
struct PodSummary {
  int ready = 0;  // How many containers are ready.
  int containers = 0;
  std::string status;  // "Running", "Init:1/2", "CrashLoopBackOff", "Terminating"
  int64_t restarts = 0;
  google::protobuf::Timestamp last_restart;  // Zero when it is not known.
};

PodSummary SummarizePod(const v1::Pod& pod);

}  // namespace pinnace
