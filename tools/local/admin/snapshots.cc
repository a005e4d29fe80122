#include "tools/local/admin/snapshots.h"

#include <cstddef>
#include <memory>
#include <optional>

#include "libs/contracts/snapshot_service.h"
#include "libs/object/encode.h"

namespace pinnace::local {
namespace {

// Sends the snapshot from `offset` on, each part once the part before it has been written.
void SendSnapshotFrom(size_t offset, absl::string_view bytes, DuplexCall& call,
                      const OnProgress& on_progress) {
  on_progress(offset / kBytesPerMiB, bytes.size() / kBytesPerMiB);
  if (offset >= bytes.size()) {
    call.EndWriting();
    return;
  }
  v1::RestoreRequest request;
  request.set_part(std::string(bytes.substr(offset, kSnapshotPartBytes)));
  call.Write(request.SerializeAsString(), [offset, bytes, &call, &on_progress] {
    SendSnapshotFrom(offset + kSnapshotPartBytes, bytes, call, on_progress);
  });
}

}  // namespace

absl::StatusOr<Snapshot> SaveSnapshot(Connection& cluster, const Feedback& feedback) {
  const std::unique_ptr<DuplexCall> call = cluster.Stream(kSaveSnapshotMethod);
  call->Write("", [] {});
  call->EndWriting();
  const OnProgress on_progress = feedback.begin_step("MiB saved");
  Snapshot snapshot;
  while (true) {
    const absl::StatusOr<std::optional<std::string>> reply = cluster.Read(*call);
    if (!reply.ok()) return reply.status();
    const std::optional<std::string>& bytes = *reply;
    if (!bytes) return snapshot;
    v1::SaveResponse response;
    if (absl::Status status = Decode(*bytes, response); !status.ok()) return status;
    snapshot.summary.MergeFrom(response.summary());
    snapshot.bytes += response.part();
    on_progress(snapshot.bytes.size() / kBytesPerMiB, /*total=*/0);
  }
}

absl::StatusOr<v1::SnapshotSummary> RestoreSnapshot(Connection& cluster, absl::string_view bytes,
                                                    const Feedback& feedback) {
  const OnProgress on_progress = feedback.begin_step("MiB sent");
  const std::unique_ptr<DuplexCall> call = cluster.Stream(kRestoreSnapshotMethod);
  SendSnapshotFrom(/*offset=*/0, bytes, *call, on_progress);
  const absl::StatusOr<std::optional<std::string>> reply = cluster.Read(*call);
  if (!reply.ok()) return reply.status();
  v1::RestoreResponse response;
  if (absl::Status status = Decode(reply->value_or(""), response); !status.ok()) return status;
  return response.summary();
}

}  // namespace pinnace::local
