#pragma once

#include "tools/drill/clusters/target_cluster.h"
#include "tools/drill/drill.h"
#include "tools/simulation/virtual_cluster.h"

namespace pinnace::drill {

class VirtualTargetCluster final : public TargetCluster {
 public:
  // Its network loses a message now and then, as the seed decides.
  VirtualTargetCluster(const ClusterSpec& cluster_spec, uint64_t seed);
  VirtualTargetCluster(const VirtualCluster::Options& options, const std::vector<v1::Node>& nodes);

  VirtualCluster& cluster() { return cluster_; }

  void Observe(Observer observer) override;
  bool is_coherent() const override { return true; }
  absl::Time Now() const override { return cluster_.Now(); }
  absl::StatusOr<bool> RunUntil(absl::FunctionRef<bool()> done, absl::Duration limit) override {
    return cluster_.RunUntil(done, limit);
  }
  absl::StatusOr<Results> Commit(WriteBatch batch) override {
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
