#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "tools/drill/clusters/target_cluster.h"
#include "tools/drill/drill.h"
#include "tools/simulation/virtual_cluster.h"

namespace pinnace::drill {

// A whole cluster inside this process, on virtual time.
class VirtualTargetCluster final : public TargetCluster {
 public:
  // The cluster's network loses a message now and then, as the seed decides.
  VirtualTargetCluster(const ClusterSpec& cluster_spec, uint64_t seed);

  void Observe(Observer observer) override;
  bool is_coherent() const override { return true; }
  absl::Time Now() const override { return cluster_.Now(); }
  absl::StatusOr<bool> RunUntil(absl::FunctionRef<bool()> done, absl::Duration limit) override {
    return cluster_.RunUntil(done, limit);
  }
  absl::StatusOr<std::vector<WriteResult>> Commit(WriteBatch batch) override {
    return cluster_.Commit(std::move(batch));
  }
  absl::StatusOr<v1::ExplainResponse> Explain(const ObjectKey& pod) override {
    return cluster_.Explain(pod);
  }
  absl::Status Inject(const std::vector<v1::Fault>& faults) override;
  absl::Status Heal(const v1::Fault& fault) override;

 private:
  VirtualCluster cluster_;
};

}  // namespace pinnace::drill
