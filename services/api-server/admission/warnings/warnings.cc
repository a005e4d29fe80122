#include "services/api-server/admission/warnings/warnings.h"

#include <cstddef>
#include <memory>

#include <absl/container/flat_hash_set.h>

#include "libs/views/workloads.h"
#include "pinnace/v1/meta.pb.h"
#include "services/api-server/admission/plugins.h"

namespace pinnace::api_server {
namespace {

// The most warnings that one write is given.
constexpr size_t kMaxWarnings = 100;

// Whether the write is a user's, and to the object itself. No other write is warned of.
bool WantsWarnings(const WriteRequest& request) {
  return request.warnings != nullptr && request.subresource == Subresource::kNone;
}

// A pod's spec cannot be changed, so Pinnace's warnings about it are given only when the pod is
// created.
bool UpdatesPod(const WriteRequest& request) {
  return request.current && &request.kind == &kinds::kPod;
}

// Whether Kubernetes would give the kind's own warnings for this write. It warns of a workload
// again only when an update changes what its pods would be made from, and never warns of a pod
// again.
bool GetsWarningsOfKind(const WriteRequest& request, const Message& object) {
  if (!request.current) return true;
  if (UpdatesPod(request)) return false;
  if (&request.kind == &kinds::kDaemonSet) {
    return TemplateOf(*Object::From(object)) != TemplateOf(*request.current);
  }
  if (!IsWorkload(request.kind)) return true;
  return MetadataOf(object).generation() != request.current->generation();
}

// Kubernetes warns of an updated definition or custom object only about what the update brings in.
void DropWarningsOfOld(const KindRules& rules, const Message& old,
                       std::vector<std::string>& warnings) {
  if (warnings.empty()) return;
  std::vector<std::string> given;
  rules.Warn(old, given);
  const absl::flat_hash_set<absl::string_view> repeated(given.begin(), given.end());
  std::erase_if(warnings, [&repeated](const std::string& each) { return repeated.contains(each); });
}

class Warnings final : public AdmissionPlugin {
 public:
  explicit Warnings(const WarningIndex& cluster) : cluster_(cluster) {}

  bool Handles(const Kind& /*kind*/, Operation operation) const override {
    return operation == Operation::kCreate || operation == Operation::kUpdate;
  }

  // Changes nothing in the object. Ignored fields are looked for in this hook because the kind's
  // rules drop them before Validate().
  absl::Status Mutate(const WriteRequest& request, Draft& draft) const override {
    if (WantsWarnings(request) && !UpdatesPod(request)) {
      draft.ignored_field_warnings = WarnOfIgnoredFields(*draft.object);
    }
    return absl::OkStatus();
  }

  absl::Status Validate(const WriteRequest& request, const Draft& draft) const override {
    if (!WantsWarnings(request)) return absl::OkStatus();
    const Message& object = *draft.object;
    std::vector<std::string>& warnings = *request.warnings;
    WarnOfOwnership(object, cluster_, warnings);
    if (!UpdatesPod(request)) WarnOfPlacement(object, cluster_, warnings);
    warnings.insert(warnings.end(), draft.ignored_field_warnings.begin(),
                    draft.ignored_field_warnings.end());
    if (GetsWarningsOfKind(request, object)) {
      // For a ReplicationController, Kubernetes looks at the template that the update replaces.
      const bool warns_of_old =
          draft.old != nullptr && &request.kind == &kinds::kReplicationController;
      request.served.rules.Warn(warns_of_old ? *draft.old : object, warnings);
    }
    const bool is_definition = &request.kind == &kinds::kCustomResourceDefinition;
    if (draft.old != nullptr && (is_definition || request.kind.custom())) {
      DropWarningsOfOld(request.served.rules, *draft.old, warnings);
    }
    if (warnings.size() > kMaxWarnings) warnings.resize(kMaxWarnings);
    return absl::OkStatus();
  }

 private:
  const WarningIndex& cluster_;
};

}  // namespace

std::unique_ptr<AdmissionPlugin> NewWarnings(const WriteIndex& index) {
  return std::make_unique<Warnings>(index.warnings);
}

}  // namespace pinnace::api_server
