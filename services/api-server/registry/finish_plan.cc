// The beginning of step 5 of the write pipeline (write_pipeline.h): finishing the plan.

#include <set>
#include <string>

#include "libs/object/encode.h"
#include "pinnace/v1/meta.pb.h"
#include "services/api-server/registry/steps.h"
#include "services/api-server/write/deletion.h"

namespace pinnace::api_server {
namespace {

// Returns the entries of managedFields, serialised without their times.
std::multiset<std::string> ManagedFieldsWithoutTimes(const v1::ObjectMeta& metadata) {
  std::multiset<std::string> entries;
  for (v1::ManagedFieldsEntry entry : metadata.managed_fields()) {
    entry.clear_time();
    entries.insert(Encode(entry));
  }
  return entries;
}

// Whether `object` differs from `stored` only in the times of its managedFields. That happens when
// admission puts back what an apply took away. It may overwrite the managedFields of `object`.
bool DiffersOnlyInManagedFieldsTimes(Message& object, const Object& stored) {
  const auto stored_metadata = Object::Parsed<v1::ObjectMeta>(stored.metadata_bytes());
  v1::ObjectMeta& metadata = MutableMetadataOf(object);
  if (ManagedFieldsWithoutTimes(metadata) != ManagedFieldsWithoutTimes(stored_metadata)) {
    return false;
  }
  *metadata.mutable_managed_fields() = stored_metadata.managed_fields();
  return Encode(object) == stored.bytes();
}

}  // namespace

void FinishPlan(const WriteRequest& request, const KindHooks& hooks, Draft& draft) {
  if (draft.object == nullptr) return;
  Message& object = *draft.object;

  if (draft.operation == Operation::kCreate) {
    // Only a dry run gets this far with a stated version. Its answer repeats it, as in Kubernetes.
    if (draft.stated_version.empty()) return;
    MutableMetadataOf(object).set_resource_version(draft.stated_version);
    draft.plan.bytes = Encode(object);
    return;
  }
  if (CompletesDeletion(MetadataOf(object), MetadataOf(*draft.old)) &&
      !hooks.strategy->HasOtherFinalizers(object)) {
    draft.plan.step = WritePlan::Step::kRemove;
    return;
  }
  if (!request.Is<Write::Apply>()) return;
  const bool changes_nothing = DiffersOnlyInManagedFieldsTimes(object, *request.live);
  if (changes_nothing) draft.plan.bytes = request.current->bytes();
}

}  // namespace pinnace::api_server
