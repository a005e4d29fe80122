#include "services/api-server/registry/namespaces.h"

#include <absl/strings/str_cat.h>

#include "libs/object/errors.h"
#include "libs/object/times.h"
#include "libs/object/well_known.h"
#include "pinnace/v1/namespace.pb.h"
#include "services/api-server/registry/deletion.h"

namespace pinnace::api_server {
namespace {

class NamespaceLifecycle final : public KindPolicy {
  absl::StatusOr<WritePlan> PlanDelete(const Object& object, const Write::Delete& options,
                                       absl::Time now) const override {
    const absl::string_view name = object.name();
    if (name == kDefaultNamespace || name == kSystemNamespace || name == kPublicNamespace) {
      return ForbiddenError(kinds::kNamespace, name, "this namespace may not be deleted");
    }
    auto ns = object.As<v1::Namespace>();
    if (object.terminating()) {
      return HoldsBack(ns) ? WritePlan{object.bytes()} : PlanDeletion(object, options, {}, now);
    }
    *ns.mutable_metadata()->mutable_deletion_timestamp() = ToTimestamp(now);
    SetPropagationFinalizer(*ns.mutable_metadata(), options.propagation);
    ns.mutable_status()->set_phase("Terminating");
    return WritePlan{Encode(ns)};
  }

  bool HoldsBack(const Message& object) const override {
    return !static_cast<const v1::Namespace&>(object).spec().finalizers().empty();
  }
};

}  // namespace

const KindPolicy& NamespacePolicy() {
  static const NamespaceLifecycle kPolicy;
  return kPolicy;
}

absl::Status CheckNamespaceIsOpen(const WriteContext& context) {
  if (!context.kind.namespaced) return absl::OkStatus();
  const std::string& name = context.key.ns;
  const ObjectPtr ns = context.store.Latest(kinds::kNamespace, "", name);
  if (!ns) return NotFoundError(kinds::kNamespace, name);
  if (!ns->terminating()) return absl::OkStatus();

  const absl::Status refusal =
      ForbiddenError(context.kind, context.key.name,
                     absl::StrCat("unable to create new content in namespace ", name,
                                  " because it is being terminated"));
  // Controllers look for this cause, and then do not try again.
  ErrorDetails details = DetailsOf(refusal);
  details.causes.push_back({.reason = "NamespaceTerminating",
                            .field = "metadata.namespace",
                            .message = absl::StrCat("namespace ", name, " is being terminated")});
  return ApiError(refusal.code(), refusal.message(), details);
}

}  // namespace pinnace::api_server
