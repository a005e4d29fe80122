#include "services/api-server/registry/request_checks.h"

#include <cstdint>
#include <string>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/object/errors.h"
#include "services/api-server/registry/options.h"

namespace pinnace::api_server {
namespace {

constexpr size_t kMaxFieldManagerBytes = 128;

absl::Status ObjectTooLargeError(size_t bytes) {
  return TooLargeError(absl::StrCat("the object takes ", bytes, " bytes, and the limit is ",
                                    kMaxObjectBytes, " (1.5 MiB)"));
}

absl::Status StaleVersionError(const WriteRequest& request) {
  return ConflictError(request.kind, request.key.name,
                       "the object has been modified; please apply your changes to the latest "
                       "version and try again");
}

// Whether the kind has a row for the write's subresource, and the row takes such a write.
bool IsSubresourceServed(const WriteRequest& request) {
  if (request.subresource == Subresource::kNone) return true;
  const SubresourceRow* row = request.subresource_row;
  if (row == nullptr) return false;
  if (request.Is<Write::Bind, Write::Evict>()) return row->HasVerb("create");
  return row->HasVerb("update") || row->HasVerb("patch");
}

bool MayCreate(const WriteRequest& request) {
  if (request.Is<Write::Create>()) return true;
  if (request.subresource != Subresource::kNone) return false;
  if (!request.write.if_uid.empty() || request.write.if_revision != 0) return false;
  if (request.Is<Write::Update>()) return request.served.rules.CreatesOnUpdate();
  return request.Is<Write::Apply>();
}

}  // namespace

absl::Status CheckRequest(const WriteRequest& request) {
  if (!IsSubresourceServed(request)) {
    return BadRequestError(
        absl::StrCat(request.kind.plural, " have no ", request.subresource.name(), " subresource"));
  }
  if (request.key.name.empty() && !request.Is<Write::Create>()) {
    return BadRequestError("the name of the object is required");
  }
  // This check avoids decoding a body that cannot fit. Its limit leaves room for the parts of a
  // body that are dropped.
  const size_t body_bytes = BodyOf(request.write).size();
  if (body_bytes > 2 * kMaxObjectBytes) return ObjectTooLargeError(body_bytes);
  if (request.write.field_manager.size() > kMaxFieldManagerBytes) {
    FieldErrors errors;
    errors.TooLong(FieldPath("fieldManager"), kMaxFieldManagerBytes);
    return InvalidError(request.kind, request.key.name, errors);
  }
  return absl::OkStatus();
}

absl::Status CheckPreconditions(const WriteRequest& request) {
  if (!request.current) {
    return MayCreate(request) ? absl::OkStatus() : NotFoundError(request.kind, request.key.name);
  }
  if (absl::Status status = CheckUid(request, request.write.if_uid); !status.ok()) return status;
  const Revision wanted = request.write.if_revision;
  const Revision stored = request.current->revision();
  if (wanted == 0 || wanted == stored) return absl::OkStatus();
  if (!request.Is<Write::Delete, Write::Evict>()) return StaleVersionError(request);
  return ConflictError(request.kind, request.key.name,
                       absl::StrCat("Precondition failed: ResourceVersion in precondition: ",
                                    wanted, ", ResourceVersion in object meta: ", stored));
}

absl::Status CheckUid(const WriteRequest& request, absl::string_view uid) {
  const absl::string_view stored = request.current ? request.current->uid() : "";
  if (uid.empty() || uid == stored) return absl::OkStatus();
  constexpr size_t kLongestUidShown = 256;
  return ConflictError(
      request.kind, request.key.name,
      absl::StrCat("Precondition failed: UID in precondition: ", Truncate(uid, kLongestUidShown),
                   ", UID in object meta: ", stored));
}

absl::Status CheckStatedVersion(const WriteRequest& request, const v1::ObjectMeta& metadata,
                                const v1::ObjectMeta& old) {
  // A write that does not replace the object starts from the current version, so need not name it.
  const bool replaces = request.Is<Write::Update>();
  if (replaces) {
    if (absl::Status status = CheckUid(request, metadata.uid()); !status.ok()) return status;
  }
  const std::string& version = metadata.resource_version();
  if (!absl::c_all_of(version, absl::ascii_isdigit)) {
    FieldErrors errors;
    errors.Invalid(FieldPath("metadata.resourceVersion"), version,
                   "must be one that the server gave out");
    return InvalidError(request.kind, request.key.name, errors);
  }
  const bool states_version = !version.empty() && version != "0";
  if (states_version) {
    return version == old.resource_version() ? absl::OkStatus() : StaleVersionError(request);
  }
  const bool must_state_version =
      replaces && request.write.if_revision == 0 && request.served.rules.UpdateNeedsRevision();
  if (!must_state_version) return absl::OkStatus();
  FieldErrors errors;
  errors.Invalid(FieldPath("metadata.resourceVersion"), int64_t{0},
                 "must be specified for an update");
  return InvalidError(request.kind, request.key.name, errors);
}

absl::Status CheckPlannedSize(const WriteRequest& request, const WritePlan& plan) {
  // What the server adds when it binds or deletes may take an object past the limit. Such an object
  // can still be changed, as long as it does not grow.
  if (request.Is<Write::Delete, Write::Evict, Write::Bind>()) return absl::OkStatus();
  const size_t bytes = plan.bytes.size();
  const bool grows = !request.current || bytes > request.current->bytes().size();
  return grows && bytes > kMaxObjectBytes ? ObjectTooLargeError(bytes) : absl::OkStatus();
}

}  // namespace pinnace::api_server
