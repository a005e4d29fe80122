#include "services/api-server/registry/priority_classes.h"

#include <absl/strings/str_cat.h>

#include "libs/kinds/core/pod_admission.h"
#include "libs/object/errors.h"
#include "pinnace/v1/priority_class.pb.h"
#include "services/api-server/registry/write_index.h"

namespace pinnace::api_server {
namespace {

class PriorityClassAdmission final : public KindPolicy {
  absl::Status AdmitCreate(const WriteContext& context, Message& object) const override {
    const auto& priority = static_cast<const v1::PriorityClass&>(object);
    const auto usual = FindPriorityClass(context.index.priority_classes, "");
    if (!priority.global_default() || !usual || usual->class_name == priority.metadata().name()) {
      return absl::OkStatus();
    }
    return ForbiddenError(context.kind, priority.metadata().name(),
                          absl::StrCat("PriorityClass ", usual->class_name,
                                       " is already the default; unset its globalDefault first"));
  }

  absl::Status AdmitUpdate(const WriteContext& context, Message& object,
                           const Message& /*old*/) const override {
    return AdmitCreate(context, object);
  }

  absl::StatusOr<WritePlan> PlanDelete(const Object& object, const Write::Delete& options,
                                       absl::Time now) const override {
    if (!FindBuiltInPriorityClass(object.name())) {
      return KindPolicy::PlanDelete(object, options, now);
    }
    return ForbiddenError(object.kind(), object.name(), "a built-in class cannot be deleted");
  }
};

}  // namespace

const KindPolicy& PriorityClassPolicy() {
  static const PriorityClassAdmission kPolicy;
  return kPolicy;
}

}  // namespace pinnace::api_server
