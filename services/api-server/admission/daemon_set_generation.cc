#include <memory>
#include <string>

#include "libs/views/daemon_sets.h"
#include "pinnace/v1/meta.pb.h"
#include "services/api-server/admission/numeric_annotation.h"
#include "services/api-server/admission/plugins.h"

namespace pinnace::api_server {
namespace {

class DaemonSetGeneration final : public AdmissionPlugin {
  bool Handles(const Kind& kind, Operation /*operation*/) const override {
    return &kind == &kinds::kDaemonSet;
  }

  absl::Status Mutate(const WriteRequest& request, Draft& draft) const override {
    if (draft.operation != Operation::kUpdateStatus) {
      return CheckNumericAnnotation(request, *draft.object, kTemplateGenerationAnnotation);
    }
    const absl::string_view stored_generation =
        AnnotationOf(*draft.old, kTemplateGenerationAnnotation).value_or("1");
    StringMap& annotations = *MutableMetadataOf(*draft.object).mutable_annotations();
    annotations[kTemplateGenerationAnnotation] = std::string(stored_generation);
    return absl::OkStatus();
  }
};

}  // namespace

std::unique_ptr<AdmissionPlugin> NewDaemonSetGeneration() {
  return std::make_unique<DaemonSetGeneration>();
}

}  // namespace pinnace::api_server
