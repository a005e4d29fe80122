#include "services/api-server/registry/update.h"

#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/catalog/kind_rules.h"
#include "libs/kinds/built_in.h"
#include "libs/object/errors.h"
#include "libs/object/wire.h"
#include "pinnace/v1/meta.pb.h"
#include "services/api-server/registry/deletion.h"
#include "services/api-server/registry/field_ownership.h"
#include "services/api-server/registry/kind_policy.h"
#include "services/api-server/registry/repeated_owners.h"

namespace pinnace::api_server {
namespace {

constexpr size_t kLongestQuote = 256;

// Makes a field of `object` the very message that `old` has there. One arena owns both.
void ShareField(int number, Message& old, Message& object) {
  const auto* field = old.GetDescriptor()->FindFieldByNumber(number);
  const auto* reflection = old.GetReflection();
  Message* part =
      reflection->HasField(old, field) ? reflection->MutableMessage(&old, field) : nullptr;
  reflection->UnsafeArenaSetAllocatedMessage(&object, part, field);
}

absl::Status CheckVersion(const WriteContext& context, const v1::ObjectMeta& metadata,
                          const v1::ObjectMeta& old) {
  // Any other write starts from the current version, and so need not name it.
  const bool replaces = std::holds_alternative<Write::Update>(context.write.action);
  if (replaces) {
    if (absl::Status status = CheckUid(context, metadata.uid()); !status.ok()) return status;
  }
  const std::string& version = metadata.resource_version();
  if (!absl::c_all_of(version, absl::ascii_isdigit)) {
    FieldErrors errors;
    errors.Invalid(FieldPath("metadata.resourceVersion"), version,
                   "must be one that the server gave out");
    return InvalidError(context.kind, context.key.name, errors);
  }
  if (!version.empty() && version != "0") {
    return version == old.resource_version() ? absl::OkStatus() : StaleVersionError(context);
  }
  if (!replaces || context.write.if_revision != 0 ||
      !BuiltInRulesOf(context.kind).UpdateNeedsRevision()) {
    return absl::OkStatus();
  }
  FieldErrors errors;
  errors.Invalid(FieldPath("metadata.resourceVersion"), int64_t{0},
                 "must be specified for an update");
  return InvalidError(context.kind, context.key.name, errors);
}

void KeepServerMetadata(v1::ObjectMeta& metadata, const v1::ObjectMeta& old) {
  if (metadata.uid().empty()) metadata.set_uid(old.uid());
  metadata.set_resource_version(old.resource_version());
  metadata.set_generation(old.generation());
  metadata.clear_self_link();
  *metadata.mutable_creation_timestamp() = old.creation_timestamp();
  if (old.has_deletion_timestamp()) {
    *metadata.mutable_deletion_timestamp() = old.deletion_timestamp();
  }
  if (old.has_deletion_grace_period_seconds() && !metadata.has_deletion_grace_period_seconds()) {
    metadata.set_deletion_grace_period_seconds(old.deletion_grace_period_seconds());
  }
}

// A rule may be newer than the stored object, which must still be able to lose a finalizer or get a
// status. So errors count only if one of them is not also an error of `stored`.
void ForgiveIfAllIn(const FieldErrors& stored, FieldErrors& errors) {
  const auto is_stored = [&](const FieldError& error) {
    return absl::c_any_of(stored.list(), [&](const FieldError& each) {
      return each.field == error.field && each.message == error.message;
    });
  };
  const bool all_listed = errors.list().size() < FieldErrors::kMaxErrors;
  if (all_listed && absl::c_all_of(errors.list(), is_stored)) errors = FieldErrors();
}

void ValidateChange(const KindRules& rules, const Message& object, const Message& old,
                    FieldErrors& errors) {
  rules.Validate(object, errors);
  rules.ValidateUpdate(object, old, errors);
  if (errors.empty()) return;
  FieldErrors stored;
  rules.Validate(old, stored);
  ForgiveIfAllIn(stored, errors);
}

void ValidateStatusChange(const KindRules& rules, const Message& object, const Message& old,
                          FieldErrors& errors) {
  rules.ValidateStatus(object, old, errors);
  if (errors.empty()) return;
  FieldErrors stored;
  rules.ValidateStatus(old, old, stored);
  ForgiveIfAllIn(stored, errors);
}

// Each of these two returns the new bytes, which count only if it adds no error.

std::string UpdateStatus(const WriteContext& context, Message& object, Message& old,
                         FieldErrors& errors) {
  const KindRules& rules = BuiltInRulesOf(context.kind);
  ShareField(kSpecField, old, object);
  rules.SetDefaults(object);
  RecordOwnership(context, Subresource::kStatus, &old, object);
  PolicyOf(context.kind).AdmitStatus(object, old);
  ValidateStatusChange(rules, object, old, errors);

  std::string bytes = Encode(object);
  if (errors.empty() && wire::Bytes(bytes, {kMetadataField}) != context.current->metadata_bytes()) {
    ValidateChange(rules, object, old, errors);
  }
  return bytes;
}

absl::StatusOr<std::string> UpdateAllButStatus(const WriteContext& context, Subresource subresource,
                                               Message& object, Message& old, FieldErrors& errors) {
  const KindRules& rules = BuiltInRulesOf(context.kind);
  if (BuiltInCatalog().StorageVersionOf(context.kind).HasStatusSubresource()) {
    ShareField(kStatusField, old, object);
  }
  rules.SetDefaults(object);
  RecordOwnership(context, subresource, &old, object);
  if (absl::Status status = PolicyOf(context.kind).AdmitUpdate(context, object, old);
      !status.ok()) {
    return status;
  }
  const std::vector<std::string> ignored_fields = context.IgnoredFieldsOf(object);
  // Preparing a Namespace restores the very list that finalizing is there to change.
  if (subresource != Subresource::kFinalize) rules.PrepareForUpdate(object, old);
  if (rules.SpecChanged(object, old)) {
    MutableMetadataOf(object).set_generation(context.current->generation() + 1);
  }

  ValidateChange(rules, object, old, errors);
  if (errors.empty() && subresource == Subresource::kNone) context.Warn(object, ignored_fields);
  return Encode(object);
}

}  // namespace

absl::StatusOr<WritePlan> PlanUpdate(const WriteContext& context, Message& object,
                                     Subresource subresource) {
  Message& old = context.ParseCurrent();
  const v1::ObjectMeta& old_metadata = MetadataOf(old);
  v1::ObjectMeta& metadata = MutableMetadataOf(object);
  if (absl::Status status = context.AdoptKey(metadata); !status.ok()) return status;
  if (absl::Status status = CheckVersion(context, metadata, old_metadata); !status.ok()) {
    return status;
  }
  KeepServerMetadata(metadata, old_metadata);
  DropRepeatedOwners(context, metadata);

  FieldErrors errors;
  absl::StatusOr<std::string> bytes =
      subresource == Subresource::kStatus
          ? UpdateStatus(context, object, old, errors)
          : UpdateAllButStatus(context, subresource, object, old, errors);
  if (!bytes.ok()) return bytes.status();
  if (!errors.empty()) return InvalidError(context.kind, context.key.name, errors);

  WritePlan plan{*std::move(bytes)};
  if (CompletesDeletion(metadata, old_metadata) && !PolicyOf(context.kind).HoldsBack(object)) {
    plan.step = WritePlan::Step::kRemove;
  } else if (std::holds_alternative<Write::Apply>(context.write.action) &&
             OnlyRestamps(object, *context.current)) {
    plan.bytes = context.current->bytes();
  }
  return plan;
}

absl::Status CheckUid(const WriteContext& context, absl::string_view uid) {
  const absl::string_view stored = context.current ? context.current->uid() : "";
  if (uid.empty() || uid == stored) return absl::OkStatus();
  return ConflictError(
      context.kind, context.key.name,
      absl::StrCat("Precondition failed: UID in precondition: ", Truncate(uid, kLongestQuote),
                   ", UID in object meta: ", stored));
}

absl::Status StaleVersionError(const WriteContext& context) {
  return ConflictError(context.kind, context.key.name,
                       "the object has been modified; please apply your changes to the latest "
                       "version and try again");
}

}  // namespace pinnace::api_server
