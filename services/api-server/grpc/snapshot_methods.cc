#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <absl/time/clock.h>

#include "libs/contracts/snapshot_service.h"
#include "pinnace/v1/snapshots.pb.h"
#include "services/api-server/grpc/backend.h"
#include "services/api-server/grpc/unfinished_saves.h"
#include "services/api-server/journal/snapshot.h"

namespace pinnace::api_server {
namespace {

v1::SnapshotSummary SummaryOf(size_t objects, Revision revision) {
  v1::SnapshotSummary summary;
  summary.set_objects(static_cast<int64_t>(objects));
  summary.set_revision(revision);
  return summary;
}

absl::Status SnapshotTooLargeError() { return TooLargeError("a snapshot may have at most 1 GiB"); }

// Sends the rest of `save`, a part at a time. `response` holds what else goes with the next part.
void SendParts(const ServerCall& call, const std::shared_ptr<UnfinishedSaves>& saves,
               const std::shared_ptr<UnfinishedSaves::Save>& save, v1::SaveResponse response) {
  absl::StatusOr<std::string> part = saves->NextPart(*save, kSnapshotPartBytes, absl::Now());
  if (!part.ok() || part->empty()) {
    call.Finish(part.status());
    return;
  }
  response.set_part(*std::move(part));
  call.Write(response.SerializeAsString(),
             [call, saves, save] { SendParts(call, saves, save, /*response=*/{}); });
}

void SaveSnapshot(Backend backend, const ServerCall& call,
                  const std::shared_ptr<UnfinishedSaves>& saves) {
  backend.core.Post([backend, call, saves] {
    absl::StatusOr<Registry::Contents> contents = backend.registry.Export(*call.caller());
    if (!contents.ok()) {
      call.Finish(contents.status());
      return;
    }
    backend.worker.Post([call, saves, contents = *std::move(contents)] {
      absl::StatusOr<std::string> encoded = EncodeSnapshot(contents.revision, contents.objects);
      if (!encoded.ok()) {
        call.Finish(encoded.status());
        return;
      }
      if (encoded->size() > kMaxSnapshotBytes) {
        call.Finish(SnapshotTooLargeError());
        return;
      }
      v1::SaveResponse first;
      *first.mutable_summary() = SummaryOf(contents.objects.size(), contents.revision);
      SendParts(call, saves, saves->Begin(*std::move(encoded), absl::Now()), std::move(first));
    });
  });
}

void RestoreSnapshot(Backend backend, const ServerCall& call, std::string file) {
  backend.worker.Post([backend, call, file = std::move(file)] {
    absl::StatusOr<JournalState> state = DecodeSnapshot(file);
    if (!state.ok()) {
      call.Finish(state.status());
      return;
    }
    v1::RestoreResponse response;
    *response.mutable_summary() = SummaryOf(state->rows.size(), state->revision);
    backend.core.Post([backend, call, response, state = *std::move(state)]() mutable {
      backend.registry.Restore(*call.caller(), std::move(state),
                               [call, response](const absl::Status& status) {
                                 if (status.ok()) {
                                   call.Reply(response.SerializeAsString());
                                 } else {
                                   call.Finish(status);
                                 }
                               });
    });
  });
}

// Appends the caller's remaining parts to `file`, and then restores it. If the caller leaves early,
// the file fails its checksum.
void ReceiveParts(Backend backend, const ServerCall& call, std::string file) {
  call.Read(
      [backend, call, file = std::move(file)](const std::optional<std::string>& bytes) mutable {
        if (!bytes) {
          RestoreSnapshot(backend, call, std::move(file));
          return;
        }
        v1::RestoreRequest request;
        if (!request.ParseFromString(*bytes)) {
          call.Finish(BadRequestError("the request is not this method's message"));
          return;
        }
        if (file.size() + request.part().size() > kMaxSnapshotBytes) {
          call.Finish(SnapshotTooLargeError());
          return;
        }
        file += request.part();
        ReceiveParts(backend, call, std::move(file));
      });
}

}  // namespace

void AddSnapshotMethods(Server& server, Backend backend) {
  OnParsedRequest<v1::SaveRequest>(
      server, kSaveSnapshotMethod,
      [backend, saves = std::make_shared<UnfinishedSaves>()](const ServerCall& call, const auto&) {
        SaveSnapshot(backend, call, saves);
      });
  server.OnCall(
      kRestoreSnapshotMethod, Server::Access::kAuthenticated, [backend](const ServerCall& call) {
        if (call.caller()->role != Identity::Role::kAdmin) {
          call.Finish(
              absl::PermissionDeniedError("only an administrator may use the Snapshots service"));
          return;
        }
        ReceiveParts(backend, call, /*file=*/"");
      });
}

}  // namespace pinnace::api_server
