// Step 3 of the write pipeline (write_pipeline.h): mutating the draft.

#include "libs/catalog/kind_rules.h"
#include "libs/object/encode.h"
#include "pinnace/v1/meta.pb.h"
#include "services/api-server/registry/steps.h"

namespace pinnace::api_server {
namespace {

void PrepareUpdatedObject(const WriteRequest& request, Message& object, const Message& old) {
  const KindRules& rules = request.served.rules;
  const SubresourceRow* row = request.subresource_row;
  if (row == nullptr || !row->skips_prepare_for_update) rules.PrepareForUpdate(object, old);
  if (rules.SpecChanged(object, old)) {
    MutableMetadataOf(object).set_generation(request.current->generation() + 1);
  }
}

}  // namespace

absl::Status Mutate(const WriteRequest& request, const KindHooks& hooks, Draft& draft) {
  if (draft.object == nullptr) return absl::OkStatus();
  if (absl::Status status = hooks.admission.Mutate(request, draft); !status.ok()) return status;
  if (draft.operation == Operation::kCreate) {
    request.served.rules.PrepareForCreate(*draft.object);
  } else if (draft.operation == Operation::kUpdate) {
    PrepareUpdatedObject(request, *draft.object, *draft.old);
  }
  draft.plan.bytes = Encode(*draft.object);
  return absl::OkStatus();
}

}  // namespace pinnace::api_server
