#include <memory>
#include <string>

#include <absl/strings/str_cat.h>

#include "libs/object/errors.h"
#include "libs/object/well_known.h"
#include "services/api-server/admission/plugins.h"

namespace pinnace::api_server {
namespace {

absl::Status CheckNamespaceMayBeDeleted(absl::string_view name) {
  if (name == kDefaultNamespace || name == kSystemNamespace || name == kPublicNamespace) {
    return ForbiddenError(kinds::kNamespace, name, "this namespace may not be deleted");
  }
  return absl::OkStatus();
}

absl::Status CheckNamespaceIsActive(const WriteRequest& request) {
  const std::string& name = request.key.ns;
  const ObjectPtr ns = request.store.Latest(kinds::kNamespace, "", name);
  if (!ns) return NotFoundError(kinds::kNamespace, name);
  if (!ns->terminating()) return absl::OkStatus();

  const absl::Status refusal =
      ForbiddenError(request.kind, request.key.name,
                     absl::StrCat("unable to create new content in namespace ", name,
                                  " because it is being terminated"));
  // Controllers look for this cause, and then do not try again.
  ErrorDetails details = DetailsOf(refusal);
  details.causes.push_back({.reason = "NamespaceTerminating",
                            .field = "metadata.namespace",
                            .message = absl::StrCat("namespace ", name, " is being terminated")});
  return ApiError(refusal.code(), refusal.message(), details);
}

class NamespaceLifecycle final : public AdmissionPlugin {
  bool Handles(const Kind& kind, Operation operation) const override {
    if (&kind == &kinds::kNamespace) return operation == Operation::kDelete;
    // As in Kubernetes, an eviction counts as the creation of something in the namespace.
    return kind.namespaced && (operation == Operation::kCreate || operation == Operation::kEvict);
  }

  absl::Status Precheck(const WriteRequest& request, Operation operation) const override {
    if (operation == Operation::kDelete) return CheckNamespaceMayBeDeleted(request.key.name);
    return CheckNamespaceIsActive(request);
  }
};

}  // namespace

std::unique_ptr<AdmissionPlugin> NewNamespaceLifecycle() {
  return std::make_unique<NamespaceLifecycle>();
}

}  // namespace pinnace::api_server
