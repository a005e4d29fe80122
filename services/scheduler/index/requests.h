#pragma once

#include <cstdint>
#include <memory>

#include "libs/views/resources.h"
#include "pinnace/v1/pod.pb.h"
#include "services/scheduler/index/pool.h"

namespace pinnace::scheduler {

// CPU in thousandths of a core, and memory in bytes.
struct CpuAndMemory {
  int64_t cpu = 0;
  int64_t memory = 0;
};

// What a pod asks of a node, in each of the ways in which Kubernetes counts it.
struct Requests {
  int64_t Of(absl::string_view resource) const {
    if (resource == "cpu") return exact.cpu;
    if (resource == "memory") return exact.memory;
    const auto found = others.find(resource);
    return found == others.end() ? 0 : found->second;
  }

  // Equal requests have the same id for as long as any pod has them. An id is never reused.
  uint64_t id = 0;
  CpuAndMemory exact;
  Amounts others;  // The other resources. No amount is zero.
  // For the NodeResourcesFit score, a missing request counts as 100m or 200Mi. Pod-level resources
  // are ignored while the pod is being scored, and counted once it is on a node.
  CpuAndMemory padded_incoming;
  CpuAndMemory padded_placed;
};

// Interns Requests, so that pods that ask for the same share one.
class RequestsPool {
 public:
  std::shared_ptr<const Requests> Of(const v1::PodSpec& spec);
  size_t size() const { return pool_.size(); }

 private:
  Pool<Requests> pool_;
  uint64_t last_id_ = 0;
};

// Removes the CPU and the memory from `amounts`, and returns them.
CpuAndMemory TakeCpuAndMemory(Amounts& amounts);

}  // namespace pinnace::scheduler
