#include <memory>
#include <optional>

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

absl::Status SnapshotTooLarge() { return TooLargeError("a snapshot may have at most 1 GiB"); }

void SendParts(const ServerCall& call, const std::shared_ptr<UnfinishedSaves>& saves,
               const std::shared_ptr<UnfinishedSaves::Save>& save, v1::SaveResponse response) {
  absl::StatusOr<std::string> part = saves->NextPart(*save, kSnapshotPartBytes, absl::Now());
  if (!part.ok() || part->empty()) return call.Finish(part.status());
  response.set_part(*std::move(part));
  call.Write(response.SerializeAsString(),
             [call, saves, save] { SendParts(call, saves, save, {}); });
}

void SaveSnapshot(Backend backend, const ServerCall& call,
                  const std::shared_ptr<UnfinishedSaves>& saves) {
  backend.core.Post([backend, call, saves] {
    absl::StatusOr<Registry::Contents> contents = backend.registry.Export(*call.caller());
    if (!contents.ok()) return call.Finish(contents.status());
    backend.worker.Post([call, saves, contents = *std::move(contents)] {
      absl::StatusOr<std::string> encoded = EncodeSnapshot(contents.revision, contents.objects);
      if (!encoded.ok()) return call.Finish(encoded.status());
      if (encoded->size() > kMaxSnapshotBytes) return call.Finish(SnapshotTooLarge());
      v1::SaveResponse first;
      *first.mutable_summary() = SummaryOf(contents.objects.size(), contents.revision);
      SendParts(call, saves, saves->Begin(*std::move(encoded), absl::Now()), std::move(first));
    });
  });
}

void RestoreSnapshot(Backend backend, const ServerCall& call, std::string file) {
  backend.worker.Post([backend, call, file = std::move(file)] {
    absl::StatusOr<JournalState> state = DecodeSnapshot(file);
    if (!state.ok()) return call.Finish(state.status());
    v1::RestoreResponse response;
    *response.mutable_summary() = SummaryOf(state->rows.size(), state->revision);
    backend.core.Post([backend, call, response, state = *std::move(state)]() mutable {
      backend.registry.Restore(
          *call.caller(), std::move(state), [call, response](const absl::Status& status) {
            status.ok() ? call.Reply(response.SerializeAsString()) : call.Finish(status);
          });
    });
  });
}

// If the caller leaves early, the checksum tells.
void ReceiveParts(Backend backend, const ServerCall& call, std::string file) {
  call.Read(
      [backend, call, file = std::move(file)](const std::optional<std::string>& bytes) mutable {
        if (!bytes) return RestoreSnapshot(backend, call, std::move(file));
        v1::RestoreRequest request;
        if (!request.ParseFromString(*bytes)) {
          return call.Finish(BadRequestError("the request is not this method's message"));
        }
        if (file.size() + request.part().size() > kMaxSnapshotBytes) {
          return call.Finish(SnapshotTooLarge());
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
        if (call.caller()->role == Identity::Role::kAdmin) return ReceiveParts(backend, call, "");
        call.Finish(
            absl::PermissionDeniedError("only an administrator may use the Snapshots service"));
      });
}

}  // namespace pinnace::api_server
