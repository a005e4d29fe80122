#include <memory>

#include "libs/views/deployments.h"
#include "pinnace/v1/meta.pb.h"
#include "services/api-server/admission/numeric_annotation.h"
#include "services/api-server/admission/plugins.h"

namespace pinnace::api_server {
namespace {

class DeploymentMetadata final : public AdmissionPlugin {
  bool Handles(const Kind& kind, Operation /*operation*/) const override {
    return &kind == &kinds::kDeployment;
  }

  absl::Status Mutate(const WriteRequest& request, Draft& draft) const override {
    Message& deployment = *draft.object;
    if (draft.operation == Operation::kUpdateStatus) {
      *MutableMetadataOf(deployment).mutable_labels() = MetadataOf(*draft.old).labels();
      return absl::OkStatus();
    }
    // An empty annotation asks for no rollback.
    if (AnnotationOf(deployment, kRollbackToAnnotation) == "") return absl::OkStatus();
    return CheckNumericAnnotation(request, deployment, kRollbackToAnnotation);
  }
};

}  // namespace

std::unique_ptr<AdmissionPlugin> NewDeploymentMetadata() {
  return std::make_unique<DeploymentMetadata>();
}

}  // namespace pinnace::api_server
