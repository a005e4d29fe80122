#include "services/api-server/registry/field_ownership.h"

#include "pinnace/v1/meta.pb.h"

namespace pinnace {

ManagedWrite ManagedWriteOf(const WriteContext& context, Subresource subresource) {
  ManagedWrite managed{.manager = context.write.field_manager, .time = context.now};
  if (subresource == Subresource::kStatus) managed.subresource = ManagedWrite::Subresource::kStatus;
  if (subresource == Subresource::kScale) managed.subresource = ManagedWrite::Subresource::kScale;
  return managed;
}

void RecordOwnership(const WriteContext& context, Subresource subresource, const Message* old,
                     Message& object) {
  // An apply has recorded its own.
  if (std::holds_alternative<Write::Apply>(context.write.action)) return;
  if (!context.write.field_manager.empty()) {
    RecordUpdate(context.kind, old, object, ManagedWriteOf(context, subresource));
  } else if (old != nullptr) {
    *MutableMetadataOf(object).mutable_managed_fields() = MetadataOf(*old).managed_fields();
  }
}

}  // namespace pinnace
