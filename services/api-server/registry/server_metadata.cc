#include "services/api-server/registry/server_metadata.h"

#include <string>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/object/encode.h"
#include "libs/object/errors.h"
#include "libs/object/times.h"

namespace pinnace::api_server {
namespace {

// The alphabet has no vowels, nor digits that look like them, so that a suffix never spells a word.
constexpr absl::string_view kSuffixAlphabet = "bcdfghjklmnpqrstvwxz2456789";
constexpr size_t kSuffixLength = 5;
constexpr size_t kMaxGeneratedNameLength = 63;
constexpr int kNameAttempts = 8;

// Returns `prefix` with a random suffix. The name is free, unless every attempt collides.
std::string GenerateName(const WriteRequest& request, absl::string_view prefix) {
  std::string name;
  for (int attempt = 0; attempt < kNameAttempts; ++attempt) {
    name = std::string(Truncate(prefix, kMaxGeneratedNameLength - kSuffixLength));
    for (size_t i = 0; i < kSuffixLength; ++i) {
      name += kSuffixAlphabet[request.random.Below(kSuffixAlphabet.size())];
    }
    if (!request.store.Latest(request.kind, request.key.ns, name)) break;
  }
  return name;
}

absl::Status KeyMismatchError(absl::string_view field, absl::string_view in_body,
                              absl::string_view in_request) {
  constexpr size_t kLongestName = 253;
  return BadRequestError(absl::StrCat(
      "the ", field, " of the object (", Truncate(in_body, kLongestName), ") does not match the ",
      field, " on the request (", Truncate(in_request, kLongestName), ")"));
}

}  // namespace

absl::Status FillInKey(const WriteRequest& request, v1::ObjectMeta& metadata) {
  const ObjectKey& key = request.key;
  if (metadata.name().empty()) metadata.set_name(key.name);
  if (metadata.namespace_().empty() || !request.kind.namespaced) metadata.set_namespace_(key.ns);
  if (metadata.name() != key.name) return KeyMismatchError("name", metadata.name(), key.name);
  if (metadata.namespace_() != key.ns) {
    return KeyMismatchError("namespace", metadata.namespace_(), key.ns);
  }
  return absl::OkStatus();
}

void SetServerMetadata(const WriteRequest& request, v1::ObjectMeta& metadata) {
  if (metadata.name().empty() && !metadata.generate_name().empty()) {
    metadata.set_name(GenerateName(request, metadata.generate_name()));
  }
  metadata.set_uid(request.random.Uuid());
  *metadata.mutable_creation_timestamp() = ToTimestamp(request.now);
  metadata.clear_resource_version();
  metadata.clear_self_link();
  metadata.clear_deletion_timestamp();
  metadata.clear_deletion_grace_period_seconds();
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

void DropRepeatedOwners(const WriteRequest& request, v1::ObjectMeta& metadata) {
  const int stated = metadata.owner_references_size();
  if (stated < 2) return;
  auto& owners = *metadata.mutable_owner_references();
  absl::flat_hash_set<std::string> seen;
  int kept = 0;
  for (int i = 0; i < stated; ++i) {
    if (!seen.insert(Encode(owners[i])).second) continue;
    owners.SwapElements(kept, i);
    ++kept;
  }
  if (kept == stated) return;
  owners.DeleteSubrange(kept, stated - kept);
  if (request.warnings == nullptr) return;
  request.warnings->emplace_back(
      "metadata.ownerReferences: an owner is repeated, and is kept once; remove the duplicate");
}

}  // namespace pinnace::api_server
