// Step 4 of the write pipeline (write_pipeline.h): validating the draft.

#include <string>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/catalog/kind_rules.h"
#include "libs/object/errors.h"
#include "libs/object/wire.h"
#include "pinnace/v1/meta.pb.h"
#include "services/api-server/registry/steps.h"

namespace pinnace::api_server {
namespace {

// Clears `errors` if the stored object has each of them too. A rule may be newer than the stored
// object, which must still be able to lose a finalizer or get a status. Kubernetes calls this
// ratcheting.
void ForgiveIfAllStored(const FieldErrors& stored_errors, FieldErrors& errors) {
  const auto is_stored = [&](const FieldError& error) {
    return absl::c_any_of(stored_errors.list(), [&](const FieldError& stored) {
      return stored.field == error.field && stored.message == error.message;
    });
  };
  const bool all_are_listed = errors.list().size() < FieldErrors::kMaxErrors;
  if (all_are_listed && absl::c_all_of(errors.list(), is_stored)) errors = FieldErrors();
}

FieldErrors ErrorsOfUpdate(const WriteRequest& request, const Draft& draft) {
  const KindRules& rules = request.served.rules;
  const SubresourceRow* row = request.subresource_row;
  FieldErrors errors;
  rules.Validate(*draft.object, errors);
  if (row == nullptr || !row->skips_validate_update) {
    rules.ValidateUpdate(*draft.object, *draft.old, errors);
  }
  if (errors.empty() || rules.Ratchets()) return errors;

  FieldErrors stored_errors;
  rules.Validate(*draft.old, stored_errors);
  ForgiveIfAllStored(stored_errors, errors);
  return errors;
}

FieldErrors ErrorsOfStatusUpdate(const WriteRequest& request, const Draft& draft) {
  const KindRules& rules = request.served.rules;
  FieldErrors errors;
  rules.ValidateStatus(*draft.object, *draft.old, errors);
  if (rules.Ratchets()) return errors;
  if (!errors.empty()) {
    FieldErrors stored_errors;
    rules.ValidateStatus(*draft.old, *draft.old, stored_errors);
    ForgiveIfAllStored(stored_errors, errors);
  }
  if (!errors.empty()) return errors;

  // Most status writes leave the metadata alone, and then nothing else needs to be checked.
  const absl::string_view metadata = wire::Bytes(draft.plan.bytes, {kMetadataField});
  if (metadata == request.current->metadata_bytes()) return errors;
  return ErrorsOfUpdate(request, draft);
}

FieldErrors ErrorsOfDraft(const WriteRequest& request, const Draft& draft) {
  if (draft.operation == Operation::kUpdateStatus) return ErrorsOfStatusUpdate(request, draft);
  if (draft.operation == Operation::kUpdate) return ErrorsOfUpdate(request, draft);
  FieldErrors errors;
  request.served.rules.Validate(*draft.object, errors);
  return errors;
}

absl::Status CheckNameIsFree(const WriteRequest& request, absl::string_view name) {
  const ObjectPtr existing = request.store.Latest(request.kind, request.key.ns, name);
  if (!existing) return absl::OkStatus();
  absl::Status taken = AlreadyExistsError(request.kind, name);
  if (!existing->terminating()) return taken;
  return ApiError(taken.code(), absl::StrCat("object is being deleted: ", taken.message()),
                  DetailsOf(taken));
}

absl::Status CheckMayBeNew(const WriteRequest& request, const Draft& draft) {
  // Kubernetes finds this error only as it stores the object, so a dry run passes.
  if (!draft.stated_version.empty() && !request.write.dry_run) {
    return BadRequestError("resourceVersion should not be set on objects to be created");
  }
  return CheckNameIsFree(request, MetadataOf(*draft.object).name());
}

}  // namespace

absl::Status ValidateByRules(const WriteRequest& request, const Draft& draft) {
  if (draft.object == nullptr) return absl::OkStatus();
  const FieldErrors errors = ErrorsOfDraft(request, draft);
  for (const FieldError& error : errors.forgiven()) {
    if (request.warnings == nullptr) break;
    request.warnings->push_back(absl::StrCat(error.field, ": ", error.message));
  }
  if (errors.empty()) return absl::OkStatus();
  return InvalidError(request.kind, MetadataOf(*draft.object).name(), errors);
}

absl::Status ValidateInCluster(const WriteRequest& request, const KindHooks& hooks,
                               const Draft& draft) {
  if (draft.object == nullptr) return absl::OkStatus();
  if (draft.operation == Operation::kCreate) {
    if (absl::Status status = CheckMayBeNew(request, draft); !status.ok()) return status;
  }
  return hooks.admission.Validate(request, draft);
}

}  // namespace pinnace::api_server
