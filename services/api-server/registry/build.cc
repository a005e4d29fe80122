// Step 2 of the write pipeline (write_pipeline.h): building the draft.

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include <absl/strings/numbers.h>

#include "libs/object/errors.h"
#include "pinnace/v1/meta.pb.h"
#include "services/api-server/registry/request_checks.h"
#include "services/api-server/registry/requested_object.h"
#include "services/api-server/registry/server_metadata.h"
#include "services/api-server/registry/steps.h"

namespace pinnace::api_server {
namespace {

Operation OperationOf(const WriteRequest& request) {
  if (request.Is<Write::Delete>()) return Operation::kDelete;
  if (request.Is<Write::Bind>()) return Operation::kBind;
  if (request.Is<Write::Evict>()) return Operation::kEvict;
  if (request.Is<Write::Create>() || !request.current) return Operation::kCreate;
  if (request.subresource == Subresource::kStatus) return Operation::kUpdateStatus;
  return Operation::kUpdate;
}

// Has the kind's strategy plan a delete, a bind or an eviction.
absl::Status BuildPlan(const WriteRequest& request, const KindHooks& hooks, Draft& draft) {
  if (absl::Status status = hooks.admission.Precheck(request, draft.operation); !status.ok()) {
    return status;
  }
  if (const auto* options = std::get_if<Write::Delete>(&request.write.action)) {
    draft.plan = hooks.strategy->PlanDelete(request, *options);
    return absl::OkStatus();
  }
  absl::StatusOr<WritePlan> plan = hooks.strategy->PlanAction(request);
  if (!plan.ok()) return plan.status();
  draft.plan = *std::move(plan);
  return absl::OkStatus();
}

// Returns the bytes that an update leads to, if the kind's strategy can tell without decoding. An
// update that names a manager has to be decoded, so that its fields can be recorded.
std::optional<std::string> UpdatedWithoutDecoding(const WriteRequest& request,
                                                  const KindStrategy& strategy) {
  const auto* update = std::get_if<Write::Update>(&request.write.action);
  if (update == nullptr || request.subresource != Subresource::kNone) return std::nullopt;
  if (!request.write.field_manager.empty()) return std::nullopt;
  return strategy.UpdateWithoutDecoding(*request.current, update->bytes);
}

// Makes a field of `object` point to the same message as that field of `old`, without a copy. One
// arena owns both. The field of a custom object is text, which is copied.
void ShareField(int number, Message& old, Message& object) {
  const auto* field = old.GetDescriptor()->FindFieldByNumber(number);
  const auto* reflection = old.GetReflection();
  if (field->message_type() == nullptr) {
    reflection->SetString(&object, field, reflection->GetString(old, field));
    return;
  }
  Message* shared =
      reflection->HasField(old, field) ? reflection->MutableMessage(&old, field) : nullptr;
  reflection->UnsafeArenaSetAllocatedMessage(&object, shared, field);
}

// Brings the managedFields of the draft's object up to date.
void UpdateManagedFields(const WriteRequest& request, const KindStrategy& strategy, Draft& draft) {
  if (request.Is<Write::Apply>()) return;  // An apply has recorded its own fields.
  if (!request.write.field_manager.empty()) {
    strategy.RecordManagedFields(request, draft.old, *draft.object);
  } else if (draft.old != nullptr) {
    // A write that names no manager leaves the record as it is.
    *MutableMetadataOf(*draft.object).mutable_managed_fields() =
        MetadataOf(*draft.old).managed_fields();
  }
}

bool IsNonZeroNumber(const std::string& text) {
  uint64_t number = 0;
  return absl::SimpleAtoi(text, &number) && number != 0;
}

// Gives a new object what the server decides for it.
absl::Status StartCreation(const WriteRequest& request, const KindHooks& hooks, Draft& draft) {
  v1::ObjectMeta& metadata = MutableMetadataOf(*draft.object);
  if (request.Is<Write::Apply>() && metadata.name().empty()) {
    return BadRequestError("metadata.name is required in an apply that creates the object");
  }
  // An update or an apply that states a uid is meant for an object that no longer exists.
  if (!request.Is<Write::Create>()) {
    if (absl::Status status = CheckUid(request, metadata.uid()); !status.ok()) return status;
  }
  if (absl::Status status = FillInKey(request, metadata); !status.ok()) return status;
  if (absl::Status status = hooks.admission.Precheck(request, draft.operation); !status.ok()) {
    return status;
  }
  if (request.Is<Write::Create>() && IsNonZeroNumber(metadata.resource_version())) {
    draft.stated_version = metadata.resource_version();
  }
  SetServerMetadata(request, metadata);
  DropRepeatedOwners(request, metadata);
  return absl::OkStatus();
}

// Gives an updated object all that the write cannot change, from the current version.
absl::Status StartUpdate(const WriteRequest& request, const KindHooks& hooks, Draft& draft) {
  draft.old = &request.ParseCurrent();
  const v1::ObjectMeta& old_metadata = MetadataOf(*draft.old);
  v1::ObjectMeta& metadata = MutableMetadataOf(*draft.object);
  if (absl::Status status = FillInKey(request, metadata); !status.ok()) return status;
  if (absl::Status status = CheckStatedVersion(request, metadata, old_metadata); !status.ok()) {
    return status;
  }
  if (absl::Status status = hooks.admission.Precheck(request, draft.operation); !status.ok()) {
    return status;
  }
  KeepServerMetadata(metadata, old_metadata);
  DropRepeatedOwners(request, metadata);
  if (draft.operation == Operation::kUpdateStatus) {
    ShareField(kSpecField, *draft.old, *draft.object);
    request.served.rules.PrepareForStatusUpdate(*draft.object, *draft.old);
  } else if (request.served.HasStatusSubresource()) {
    ShareField(kStatusField, *draft.old, *draft.object);
  }
  return absl::OkStatus();
}

bool GetsDefaults(const WriteRequest& request, const Draft& draft) {
  if (request.keeps_content) return false;
  // A converted object may lack the defaults of its version. An apply that changes nothing must not
  // add them, or it would be a change each time.
  const bool is_idle_apply = request.kind.custom() && request.Is<Write::Apply>() &&
                             draft.old != nullptr &&
                             !request.served.rules.SpecChanged(*draft.object, *draft.old);
  return !is_idle_apply;
}

absl::Status BuildObject(const WriteRequest& request, const KindHooks& hooks, Draft& draft) {
  const absl::StatusOr<Message*> object = RequestedObject(request);
  if (!object.ok()) return object.status();
  draft.object = *object;
  absl::Status started = draft.operation == Operation::kCreate
                             ? StartCreation(request, hooks, draft)
                             : StartUpdate(request, hooks, draft);
  if (!started.ok()) return started;
  if (GetsDefaults(request, draft)) request.served.rules.SetDefaults(*draft.object);
  UpdateManagedFields(request, *hooks.strategy, draft);
  return absl::OkStatus();
}

}  // namespace

absl::Status Build(const WriteRequest& request, const KindHooks& hooks, Draft& draft) {
  if (absl::Status status = CheckRequest(request); !status.ok()) return status;
  if (absl::Status status = CheckPreconditions(request); !status.ok()) return status;
  draft.operation = OperationOf(request);

  if (request.Is<Write::Delete, Write::Bind, Write::Evict>()) {
    return BuildPlan(request, hooks, draft);
  }
  if (draft.operation == Operation::kUpdate) {
    if (std::optional<std::string> bytes = UpdatedWithoutDecoding(request, *hooks.strategy)) {
      draft.plan.bytes = *std::move(bytes);
      return absl::OkStatus();
    }
  }
  return BuildObject(request, hooks, draft);
}

}  // namespace pinnace::api_server
