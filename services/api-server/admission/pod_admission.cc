#include "libs/kinds/core/pod_admission.h"

#include <cstdint>
#include <memory>
#include <string>

#include "pinnace/v1/pod.pb.h"
#include "services/api-server/admission/plugins.h"

namespace pinnace::api_server {
namespace {

class PodAdmission final : public AdmissionPlugin {
 public:
  PodAdmission(const WriteIndex& index, absl::Duration default_toleration)
      : index_(index), toleration_seconds_(absl::ToInt64Seconds(default_toleration)) {}

  bool Handles(const Kind& kind, Operation operation) const override {
    return &kind == &kinds::kPod &&
           (operation == Operation::kCreate || operation == Operation::kUpdate);
  }

  absl::Status Mutate(const WriteRequest& /*request*/, Draft& draft) const override {
    auto& pod = draft.ObjectAs<v1::Pod>();
    if (draft.operation == Operation::kUpdate) {
      AdmitPodUpdate(pod, draft.OldAs<v1::Pod>(), toleration_seconds_);
      return absl::OkStatus();
    }
    const std::string& class_name = pod.spec().priority_class_name();
    return AdmitNewPod(pod, toleration_seconds_,
                       FindPriorityClass(index_.priority_classes, class_name));
  }

 private:
  const WriteIndex& index_;
  const int64_t toleration_seconds_;
};

}  // namespace

std::unique_ptr<AdmissionPlugin> NewPodAdmission(const WriteIndex& index,
                                                 absl::Duration default_toleration) {
  return std::make_unique<PodAdmission>(index, default_toleration);
}

}  // namespace pinnace::api_server
