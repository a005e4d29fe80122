#include <functional>
#include <utility>
#include <vector>

#include "libs/rpc/write_wire.h"
#include "services/api-server/grpc/backend.h"

namespace pinnace::api_server {
namespace {

void ServeBatch(Backend backend, const ServerCall& call, const twin::BatchRequest& request) {
  absl::StatusOr<WriteBatch> batch = WriteDecoderFor(backend, call).Decode(request);
  if (!batch.ok()) {
    call.Finish(batch.status());
    return;
  }
  Commit(backend, call, *std::move(batch), [call](const std::vector<WriteResult>& results) {
    call.Reply(ToTwin(results).SerializeAsString());
  });
}

// Serves a method that makes one write. Unlike in a batch, the write's error becomes the call's.
void ServeSingleWrite(Backend backend, const ServerCall& call, absl::StatusOr<Write> write) {
  if (!write.ok()) {
    call.Finish(write.status());
    return;
  }
  WriteBatch batch;
  batch.writes.push_back(*std::move(write));
  Commit(backend, call, std::move(batch), [call](const std::vector<WriteResult>& results) {
    if (!results.front().status.ok()) {
      call.Finish(results.front().status);
      return;
    }
    call.Reply(ToTwin(results).SerializeAsString());
  });
}

template <typename Request>
void AddSingleWriteMethod(Server& server, absl::string_view name, Backend backend) {
  AddClusterMethod<Request>(
      server, name, [backend](const ServerCall& call, const Request& request) {
        ServeSingleWrite(backend, call, WriteDecoderFor(backend, call).Decode(request));
      });
}

}  // namespace

void Commit(Backend backend, const ServerCall& call, WriteBatch batch, OnResults on_results) {
  auto reply = [call, on_results = std::move(on_results)](
                   absl::StatusOr<std::vector<WriteResult>> results) mutable {
    if (!results.ok()) {
      call.Finish(results.status());
      return;
    }
    call.Dispatch([on_results = std::move(on_results), results = *std::move(results)]() mutable {
      on_results(std::move(results));
    });
  };
  backend.core.Post([backend, caller = call.caller(), batch = std::move(batch),
                     reply = std::move(reply)]() mutable {
    backend.registry.Commit(*caller, std::move(batch), std::move(reply));
  });
}

void AddWriteMethods(Server& server, Backend backend) {
  AddSingleWriteMethod<twin::CreateRequest>(server, "Create", backend);
  AddSingleWriteMethod<twin::UpdateRequest>(server, "Update", backend);
  AddSingleWriteMethod<twin::UpdateStatusRequest>(server, "UpdateStatus", backend);
  AddSingleWriteMethod<twin::PatchRequest>(server, "Patch", backend);
  AddSingleWriteMethod<twin::DeleteRequest>(server, "Delete", backend);
  AddSingleWriteMethod<twin::ScaleRequest>(server, "Scale", backend);
  AddSingleWriteMethod<twin::BindRequest>(server, "Bind", backend);
  AddSingleWriteMethod<twin::EvictRequest>(server, "Evict", backend);
  AddClusterMethod<twin::BatchRequest>(server, "Batch", std::bind_front(ServeBatch, backend));
}

}  // namespace pinnace::api_server
