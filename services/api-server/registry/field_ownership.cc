#include "services/api-server/registry/field_ownership.h"

#include <set>

#include "libs/kinds/built_in.h"
#include "pinnace/v1/job.pb.h"
#include "pinnace/v1/meta.pb.h"

namespace pinnace::api_server {

ManagedWrite ManagedWriteOf(const WriteContext& context, Subresource subresource) {
  ManagedWrite managed{.manager = context.write.field_manager, .time = context.now};
  if (subresource == Subresource::kStatus) managed.subresource = "status";
  if (subresource == Subresource::kScale) managed.subresource = "scale";
  return managed;
}

void RecordOwnership(const WriteContext& context, Subresource subresource, const Message* old,
                     Message& object) {
  // An apply has recorded its own.
  if (std::holds_alternative<Write::Apply>(context.write.action)) return;
  if (!context.write.field_manager.empty()) {
    // A Job with no labels is about to take those of its template. The ones that the template has
    // by now are the writer's; those that the server will generate are nobody's.
    v1::ObjectMeta& metadata = MutableMetadataOf(object);
    const bool takes_labels = &context.kind == &kinds::kJob && metadata.labels().empty() &&
                              subresource == Subresource::kNone;
    if (takes_labels) {
      *metadata.mutable_labels() =
          static_cast<const v1::Job&>(object).spec().template_().metadata().labels();
    }
    RecordUpdate(BuiltInCatalog().StorageVersionOf(context.kind), old, object,
                 ManagedWriteOf(context, subresource));
    if (takes_labels) metadata.clear_labels();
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

}  // namespace pinnace::api_server
