#include "services/api-server/journal/snapshot.h"

#include <cstdint>
#include <memory>
#include <tuple>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <openssl/sha.h>

#include "libs/base/text.h"
#include "libs/object/custom_kinds.h"
#include "libs/object/errors.h"
#include "services/api-server/journal/integrity.h"
#include "services/api-server/journal/records.h"

namespace pinnace::api_server {
namespace {

constexpr absl::string_view kSnapshotMagic = "pinnace-snapshot ";
constexpr int kSnapshotFormat = 1;
// The limit leaves room for later revisions, so that they cannot overflow.
constexpr Revision kMaxSnapshotRevision = int64_t{1} << 62;

std::string Sha256(absl::string_view bytes) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return digest;
}

bool EndsInOwnDigest(absl::string_view file) {
  const size_t digest_start = file.size() - SHA256_DIGEST_LENGTH;
  return Sha256(file.substr(0, digest_start)) == file.substr(digest_start);
}

// Checks the first line and the checksum of `file`, and returns what lies between them.
absl::StatusOr<absl::string_view> SnapshotBody(absl::string_view file) {
  absl::string_view rest = file;
  int format = 0;
  if (!absl::ConsumePrefix(&rest, kSnapshotMagic) ||
      !absl::SimpleAtoi(rest.substr(0, rest.find('\n')), &format)) {
    return BadRequestError("this is not a snapshot; make one with `pinnace snapshot save`");
  }
  if (format > kSnapshotFormat) {
    return BadRequestError(absl::StrCat("the snapshot was written by a newer Pinnace (format ",
                                        format, "; this one reads up to ", kSnapshotFormat,
                                        "): upgrade first"));
  }
  rest.remove_prefix(rest.find('\n') + 1);
  if (rest.size() < SHA256_DIGEST_LENGTH || !EndsInOwnDigest(file)) {
    return BadRequestError("the snapshot is cut short or damaged: its checksum does not match");
  }
  return rest.substr(0, rest.size() - SHA256_DIGEST_LENGTH);
}

// Returns what keeps `snapshot` from being restored, or an empty string if nothing does. The
// checksum finds accidental damage, while this check keeps a file that was made by hand from
// harming the api-server.
std::string FaultIn(const storage::Snapshot& snapshot) {
  if (snapshot.revision() <= 0 || snapshot.revision() > kMaxSnapshotRevision) {
    return "a revision that is out of range";
  }
  absl::flat_hash_set<Revision> revisions;
  absl::flat_hash_set<std::tuple<absl::string_view, absl::string_view, absl::string_view>> keys;
  for (const storage::Record& record : snapshot.records()) {
    const std::string& kind = record.kind();
    if (FindKindOfStored(kind, record.object()) == nullptr) {
      return absl::StrCat(Printable(kind), ", which this Pinnace does not serve: upgrade first");
    }
    const Revision revision = RevisionIn(record.object());
    const bool sound = !record.removed() && revision <= snapshot.revision() &&
                       IsWellFormed(kind, record.namespace_(), record.name(), record.object());
    const bool has_own_revision = revisions.insert(revision).second;
    const bool has_own_key = keys.emplace(kind, record.namespace_(), record.name()).second;
    if (!sound || !has_own_revision || !has_own_key) {
      return "a damaged object: " + NameStoredObject(kind, record.namespace_(), record.name());
    }
  }
  return "";
}

}  // namespace

absl::StatusOr<std::string> EncodeSnapshot(Revision revision,
                                           const std::vector<ObjectPtr>& objects) {
  storage::Snapshot snapshot;
  snapshot.set_revision(revision);
  for (const ObjectPtr& object : objects) AddRecord(*snapshot.mutable_records(), *object);
  if (const std::string fault = FaultIn(snapshot); !fault.empty()) {
    return absl::DataLossError(
        absl::StrCat("no snapshot was made, as it could not be restored: the cluster has ", fault,
                     "; restart the api-server, which checks its store as it starts"));
  }
  std::string file = absl::StrCat(kSnapshotMagic, kSnapshotFormat, "\n");
  snapshot.AppendToString(&file);
  file += Sha256(file);
  return file;
}

absl::StatusOr<JournalState> DecodeSnapshot(absl::string_view file) {
  const absl::StatusOr<absl::string_view> body = SnapshotBody(file);
  if (!body.ok()) return body.status();
  storage::Snapshot snapshot;
  if (!Decode(*body, snapshot).ok()) {
    return BadRequestError("the snapshot is damaged: it cannot be read");
  }
  if (const std::string fault = FaultIn(snapshot); !fault.empty()) {
    return BadRequestError("the snapshot has " + fault);
  }
  return JournalState{.revision = snapshot.revision(),
                      .rows = TakeRows(*snapshot.mutable_records())};
}

}  // namespace pinnace::api_server
