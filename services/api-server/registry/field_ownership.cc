#include "services/api-server/registry/field_ownership.h"

#include <set>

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

bool OnlyRestamps(Message& object, const Object& stored) {
  const auto timeless = [](v1::ObjectMeta metadata) {
    std::multiset<std::string> entries;
    for (v1::ManagedFieldsEntry& entry : *metadata.mutable_managed_fields()) {
      entry.clear_time();
      entries.insert(Encode(entry));
    }
    return entries;
  };
  const auto old = Object::Parsed<v1::ObjectMeta>(stored.metadata_bytes());
  if (timeless(MetadataOf(object)) != timeless(old)) return false;
  *MutableMetadataOf(object).mutable_managed_fields() = old.managed_fields();
  return Encode(object) == stored.bytes();
}

}  // namespace pinnace
