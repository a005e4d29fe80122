#include <memory>
#include <optional>
#include <string>

#include <absl/strings/str_cat.h>

#include "libs/kinds/core/pod_admission.h"
#include "libs/object/errors.h"
#include "pinnace/v1/priority_class.pb.h"
#include "services/api-server/admission/plugins.h"

namespace pinnace::api_server {
namespace {

class Priority final : public AdmissionPlugin {
 public:
  explicit Priority(const WriteIndex& index) : index_(index) {}

  bool Handles(const Kind& kind, Operation /*operation*/) const override {
    return &kind == &kinds::kPriorityClass;
  }

  absl::Status Precheck(const WriteRequest& request, Operation operation) const override {
    if (operation == Operation::kDelete && FindBuiltInPriorityClass(request.key.name)) {
      return ForbiddenError(request.kind, request.key.name, "a built-in class cannot be deleted");
    }
    return absl::OkStatus();
  }

  // Changes nothing. A second default is refused here so that this error comes before any other
  // error in the class.
  absl::Status Mutate(const WriteRequest& request, Draft& draft) const override {
    const auto& priority_class = draft.ObjectAs<v1::PriorityClass>();
    if (!priority_class.global_default()) return absl::OkStatus();
    const std::string& name = priority_class.metadata().name();
    const std::optional<PriorityGrant> default_class =
        FindPriorityClass(index_.priority_classes, /*name=*/"");
    if (!default_class || default_class->class_name == name) return absl::OkStatus();
    return ForbiddenError(request.kind, name,
                          absl::StrCat("PriorityClass ", default_class->class_name,
                                       " is already the default; unset its globalDefault first"));
  }

 private:
  const WriteIndex& index_;
};

}  // namespace

std::unique_ptr<AdmissionPlugin> NewPriority(const WriteIndex& index) {
  return std::make_unique<Priority>(index);
}

}  // namespace pinnace::api_server
