#include <memory>
#include <string>

#include <absl/algorithm/container.h>

#include "libs/kinds/apiextensions/conditions.h"
#include "libs/object/errors.h"
#include "libs/object/wire.h"
#include "libs/views/definitions.h"
#include "services/api-server/admission/plugins.h"

namespace pinnace::api_server {
namespace {

// The names that the other definitions of one definition's group hold.
class NamesOfOthers final : public TakenNames {
 public:
  NamesOfOthers(const DefinitionNames& names, const CustomResourceDefinition& asker)
      : names_(names), asker_(asker) {}

  bool HasResourceName(absl::string_view name) const override {
    return Has(DefinitionNames::Space::kResource, name);
  }
  bool HasKindName(absl::string_view name) const override {
    return Has(DefinitionNames::Space::kKind, name);
  }

 private:
  bool Has(DefinitionNames::Space space, absl::string_view name) const {
    return names_.IsTaken(asker_.spec().group(), space, name, asker_.metadata().name());
  }

  const DefinitionNames& names_;
  const CustomResourceDefinition& asker_;
};

class DefinitionLifecycle final : public AdmissionPlugin {
 public:
  explicit DefinitionLifecycle(const DefinitionNames& names) : names_(names) {}

  bool Handles(const Kind& kind, Operation operation) const override {
    if (kind.custom()) return operation == Operation::kCreate;
    return &kind == &kinds::kCustomResourceDefinition && operation != Operation::kDelete;
  }

  absl::Status Precheck(const WriteRequest& request, Operation /*operation*/) const override {
    const CustomKind* custom = request.served.custom;
    if (custom == nullptr || !AwaitsCleanup(*custom->definition)) return absl::OkStatus();
    return ForbiddenError(request.kind, request.key.name,
                          "create not allowed while custom resource definition is terminating");
  }

  absl::Status Settle(const WriteRequest& request, WritePlan& plan) const override {
    // In Kubernetes, controllers settle the status afterwards, so a dry run does not show it.
    if (request.kind.custom() || request.write.dry_run) return absl::OkStatus();
    CustomResourceDefinition definition = ParseWithoutSchemas(plan.bytes);
    SettleStatus(NamesOfOthers(names_, definition), request.now, definition);
    if (definition.metadata().has_deletion_timestamp()) {
      const bool has_objects =
          absl::c_linear_search(definition.metadata().finalizers(), kCleanupFinalizer);
      SetTerminating(has_objects ? InstanceDeletion::kInProgress : InstanceDeletion::kCompleted,
                     request.now, definition);
    }
    plan.bytes = wire::Set(plan.bytes, {kStatusField}, Encode(definition.status()));
    return absl::OkStatus();
  }

 private:
  const DefinitionNames& names_;
};

}  // namespace

std::unique_ptr<AdmissionPlugin> NewDefinitionLifecycle(const WriteIndex& index) {
  return std::make_unique<DefinitionLifecycle>(index.definition_names);
}

}  // namespace pinnace::api_server
