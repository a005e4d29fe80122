#include <vector>

#include "libs/kinds/apiextensions/conditions.h"
#include "libs/object/times.h"
#include "libs/object/wire.h"
#include "libs/views/definitions.h"
#include "libs/views/metadata.h"
#include "services/api-server/strategies/strategy.h"

namespace pinnace::api_server {
namespace {

// Deleting a definition only marks it. It is removed once the DefinitionKeeper has deleted its
// objects and taken kCleanupFinalizer away.
class DefinitionStrategy final : public KindStrategy {
  WritePlan PlanDelete(const WriteRequest& request, const Write::Delete& options) const override {
    const Object& current = *request.current;
    if (current.terminating()) return KindStrategy::PlanDelete(request, options);

    auto metadata = Object::Parsed<v1::ObjectMeta>(current.metadata_bytes());
    *metadata.mutable_deletion_timestamp() = ToTimestamp(request.now);
    if (!current.HasFinalizer(kCleanupFinalizer)) metadata.add_finalizers(kCleanupFinalizer);
    CustomResourceDefinition definition = ParseWithoutSchemas(current.bytes());
    SetTerminating(InstanceDeletion::kPending, request.now, definition);
    return {.bytes = wire::Set(WithMetadata(current, metadata), {kStatusField},
                               Encode(definition.status()))};
  }

  // A manager owns spec.versions as one value. So the schemas in it, which may take a megabyte as
  // JSON, are set aside while the fields of a new definition are recorded.
  void RecordManagedFields(const WriteRequest& request, const Message* old,
                           Message& object) const override {
    if (old != nullptr) {
      KindStrategy::RecordManagedFields(request, old, object);
      return;
    }
    auto& versions =
        *static_cast<CustomResourceDefinition&>(object).mutable_spec()->mutable_versions();
    std::vector<apiextensions::v1::CustomResourceValidation*> schemas;
    for (auto& version : versions) schemas.push_back(version.unsafe_arena_release_schema());
    KindStrategy::RecordManagedFields(request, /*old=*/nullptr, object);
    for (int i = 0; i < versions.size(); ++i) {
      versions[i].unsafe_arena_set_allocated_schema(schemas[i]);
    }
  }
};

}  // namespace

const KindStrategy& CustomResourceDefinitionStrategy() {
  static const DefinitionStrategy strategy;
  return strategy;
}

}  // namespace pinnace::api_server
