#include "libs/rpc/grpc_client.h"

#include <iterator>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "libs/rpc/cluster_wire.h"
#include "libs/rpc/write_wire.h"

namespace pinnace {
namespace {

constexpr size_t kMaxPartBytes = 1000 * 1000;

template <typename Response>
auto DecodeReply(const absl::StatusOr<std::string>& bytes) -> decltype(FromTwin(Response())) {
  if (!bytes.ok()) return bytes.status();
  Response response;
  if (!response.ParseFromString(*bytes)) {
    return absl::InternalError("the api-server sent a reply that does not parse");
  }
  return FromTwin(response);
}

// Returns a callback that decodes a `Response` on the channel's thread, and runs `reply` with the
// result on `executor`.
template <typename Response, typename T>
Channel::OnReply DecodeAndPost(Executor& executor, Reply<T> reply) {
  return [&executor, reply = std::move(reply)](const absl::StatusOr<std::string>& bytes) mutable {
    absl::StatusOr<T> result = DecodeReply<Response>(bytes);
    executor.Post([reply = std::move(reply), result = std::move(result)]() mutable {
      reply(std::move(result));
    });
  };
}

// The executor's side of a watch.
struct Watcher {
  void Deliver(absl::StatusOr<WatchBatch> batch) {
    if (!open) return;
    if (batch.ok()) {
      handler.on_batch(*std::move(batch));
      return;
    }
    Close();
    handler.on_end(batch.status());
  }

  void Close() {
    open = false;
    stream.Cancel();
  }

  WatchHandler handler;
  Handle stream;
  bool open = true;
};

}  // namespace

// A batch that is being sent in parts, one after another.
struct GrpcClient::PendingCommit {
  WriteBatch batch;
  Reply<std::vector<WriteResult>> reply;
  std::vector<WriteResult> results;  // One for each write of the parts answered so far.

  // Returns a request with as many of the unanswered writes as fit in one part, and at least one.
  twin::BatchRequest NextPart() const {
    twin::BatchRequest request;
    request.set_return_objects(batch.return_objects);
    request.set_advance_watches(batch.advance_watches);
    if (batch.fence) {
      request.mutable_fence()->set_lease(batch.fence->lease);
      request.mutable_fence()->set_epoch(batch.fence->epoch);
    }
    size_t bytes = 0;
    for (size_t i = results.size(); i < batch.writes.size(); ++i) {
      if (request.writes_size() == kMaxWritesPerBatch) break;
      twin::Write& write = *request.add_writes();
      ToTwin(batch.writes[i], write);
      bytes += write.ByteSizeLong();
      if (bytes > kMaxPartBytes && request.writes_size() > 1) {
        request.mutable_writes()->RemoveLast();
        break;
      }
    }
    return request;
  }

  // Fails the batch. If earlier parts have been answered, their results stand, and only the
  // remaining writes fail.
  void Fail(const absl::Status& status) {
    if (results.empty()) {
      reply(status);
      return;
    }
    results.resize(batch.writes.size(), {.status = status});
    reply(std::move(results));
  }
};

GrpcClient::GrpcClient(Executor& executor, ChannelOptions options)
    : executor_(executor), channel_(std::move(options)) {}

void GrpcClient::Get(const Kind& kind, ObjectKey key, Reply<ObjectPtr> reply) {
  channel_.Call(ClusterMethod("Get"), ToTwin(kind, std::move(key)).SerializeAsString(),
                DecodeAndPost<twin::GetResponse>(executor_, std::move(reply)));
}

void GrpcClient::List(ListRequest request, Reply<ListPage> reply) {
  channel_.Call(ClusterMethod("List"), ToTwin(request).SerializeAsString(),
                DecodeAndPost<twin::ListResponse>(executor_, std::move(reply)));
}

void GrpcClient::Commit(WriteBatch batch, Reply<std::vector<WriteResult>> reply) {
  SendNextPart(std::make_unique<PendingCommit>(PendingCommit{std::move(batch), std::move(reply)}));
}

void GrpcClient::SendNextPart(std::unique_ptr<PendingCommit> commit) {
  const twin::BatchRequest request = commit->NextPart();
  Reply<std::vector<WriteResult>> on_part =
      [this, commit = std::move(commit), sent_count = static_cast<size_t>(request.writes_size())](
          absl::StatusOr<std::vector<WriteResult>> part) mutable {
        if (!part.ok()) {
          commit->Fail(part.status());
          return;
        }
        if (part->size() != sent_count) {
          commit->Fail(absl::InternalError("the api-server left out a write's result"));
          return;
        }
        std::vector<WriteResult>& results = commit->results;
        results.insert(results.end(), std::make_move_iterator(part->begin()),
                       std::make_move_iterator(part->end()));
        if (results.size() < commit->batch.writes.size()) {
          SendNextPart(std::move(commit));
          return;
        }
        commit->reply(std::move(results));
      };
  channel_.Call(ClusterMethod("Batch"), request.SerializeAsString(),
                DecodeAndPost<twin::BatchResponse>(executor_, std::move(on_part)));
}

Handle GrpcClient::Watch(WatchRequest request, WatchHandler handler) {
  // The channel's thread has only a weak pointer to the watcher, so the handler is destroyed on the
  // executor.
  const auto watcher = std::make_shared<Watcher>(Watcher{std::move(handler)});
  const auto post = [&executor = executor_, weak = std::weak_ptr(watcher)](
                        absl::StatusOr<WatchBatch> batch, Task resume) {
    executor.Post([weak, batch = std::move(batch), resume = std::move(resume)]() mutable {
      resume();  // The next batch is read and decoded while this one is handled.
      if (const std::shared_ptr<Watcher> alive = weak.lock()) alive->Deliver(std::move(batch));
    });
  };
  Channel::StreamHandler stream{
      .on_message =
          [post](std::string bytes, Task resume) {
            post(DecodeReply<twin::WatchResponse>(std::move(bytes)), std::move(resume));
          },
      .on_end =
          [post](const absl::Status& status) {
            const absl::Status error =
                status.ok() ? absl::UnavailableError("the api-server ended the watch") : status;
            post(error, /*resume=*/[] {});
          }};
  watcher->stream = channel_.Stream(ClusterMethod("Watch"), ToTwin(request).SerializeAsString(),
                                    std::move(stream));
  return Handle([watcher] { watcher->Close(); });
}

}  // namespace pinnace
