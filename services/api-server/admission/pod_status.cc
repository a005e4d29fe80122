#include <memory>

#include "pinnace/v1/pod.pb.h"
#include "services/api-server/admission/plugins.h"

namespace pinnace::api_server {
namespace {

class PodStatusAdmission final : public AdmissionPlugin {
  bool Handles(const Kind& kind, Operation operation) const override {
    return &kind == &kinds::kPod && operation == Operation::kUpdateStatus;
  }

  absl::Status Mutate(const WriteRequest& /*request*/, Draft& draft) const override {
    auto& pod = draft.ObjectAs<v1::Pod>();
    const auto& old = draft.OldAs<v1::Pod>();
    *pod.mutable_metadata()->mutable_owner_references() = old.metadata().owner_references();
    v1::PodStatus& status = *pod.mutable_status();
    if (status.qos_class().empty()) status.set_qos_class(old.status().qos_class());
    if (status.observed_generation() == 0) {
      status.set_observed_generation(old.status().observed_generation());
    }
    return absl::OkStatus();
  }
};

}  // namespace

std::unique_ptr<AdmissionPlugin> NewPodStatus() { return std::make_unique<PodStatusAdmission>(); }

}  // namespace pinnace::api_server
