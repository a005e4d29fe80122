#include <deque>
#include <memory>
#include <string>
#include <utility>

#include "services/api-server/grpc/backend.h"
#include "services/api-server/grpc/encoding.h"
#include "services/api-server/relay/watch_relay.h"

namespace pinnace::api_server {
namespace {

void ServeGet(Backend backend, const ServerCall& call, const SharedCatalog& catalog,
              const twin::GetRequest& request) {
  absl::StatusOr<RequestDecoder::ObjectName> wanted = RequestDecoder(*catalog).Decode(request);
  if (!wanted.ok()) {
    call.Finish(wanted.status());
    return;
  }
  const Encoding encoding{request.as_json(), backend.worker};
  auto reply = [call, encoding](absl::StatusOr<ObjectPtr> object) {
    if (!object.ok()) {
      call.Finish(object.status());
      return;
    }
    encoding.Run(call, [call, encoding, object = *std::move(object)] {
      twin::GetResponse response;
      response.set_object(encoding.Wrap(*object));
      call.Reply(response.SerializeAsString());
    });
  };
  backend.core.Post([backend, call, reply, wanted = *std::move(wanted)] {
    backend.registry.GetInVersion(*call.caller(), *wanted.kind, wanted.version, wanted.key, reply);
  });
}

std::string EncodePage(const ListPage& page, Encoding encoding) {
  twin::ListResponse response;
  for (const ObjectPtr& object : page.objects) response.add_objects(encoding.Wrap(*object));
  response.set_revision(page.revision);
  response.set_continue_token(page.continue_token);
  return response.SerializeAsString();
}

void ServeList(Backend backend, const ServerCall& call, const SharedCatalog& catalog,
               const twin::ListRequest& request) {
  absl::StatusOr<ListRequest> wanted = RequestDecoder(*catalog).Decode(request);
  if (!wanted.ok()) {
    call.Finish(wanted.status());
    return;
  }
  const Encoding encoding{request.as_json(), backend.worker};
  auto reply = [call, encoding](absl::StatusOr<CountedPage> page) {
    if (!page.ok()) {
      call.Finish(page.status());
      return;
    }
    encoding.Run(call, [call, encoding, page = *std::move(page)] {
      call.Reply(EncodePage(page, encoding));
    });
  };
  backend.core.Post([backend, call, encoding, reply, wanted = *std::move(wanted)]() mutable {
    backend.registry.ListInVersion(*call.caller(), std::move(wanted), encoding.MaxStoredBytes(),
                                   /*at=*/0, reply);
  });
}

// Returns the WatchResponses for `batch`. There is one, unless JSON has made the batch too large
// for one. Only the last has the batch's revision.
std::deque<std::string> EncodeBatch(const WatchBatch& batch, Encoding encoding) {
  constexpr size_t kFramingBytes = 16;
  std::deque<std::string> messages;
  twin::WatchResponse response;
  if (batch.cluster) ToTwin(*batch.cluster, *response.mutable_cluster());
  size_t bytes = 0;
  for (const WatchEvent& event : batch.events) {
    std::string object = encoding.Wrap(*event.object);
    if (bytes > 0 && bytes + object.size() > kMaxBatchBytes) {
      messages.push_back(response.SerializeAsString());
      response.Clear();
      bytes = 0;
    }
    bytes += object.size() + kFramingBytes;
    twin::WatchEvent& out = *response.add_events();
    out.set_type(ToTwin(event.type));
    out.set_object(std::move(object));
  }
  response.set_revision(batch.revision);
  messages.push_back(response.SerializeAsString());
  return messages;
}

// One watch over gRPC. The callbacks of its call own it.
class GrpcWatch : public std::enable_shared_from_this<GrpcWatch> {
 public:
  GrpcWatch(Executor& core, ServerCall call, Encoding encoding)
      : call_(std::move(call)), encoding_(encoding), relay_(core) {}

  void Start(Registry& registry, WatchRequest request) {
    auto on_batch = [weak = weak_from_this()](WatchBatch batch) {
      if (const auto self = weak.lock()) self->EncodeAndSend(std::move(batch));
    };
    auto on_end = [call = call_](absl::Status status) { call.Finish(std::move(status)); };
    relay_.Open([&registry, caller = call_.caller(), request = std::move(request),
                 handler = WatchHandler{std::move(on_batch), std::move(on_end)}]() mutable {
      return registry.Watch(*caller, std::move(request), std::move(handler));
    });
    call_.OnEnd([self = shared_from_this()] { self->relay_.Close(); });
  }

 private:
  void EncodeAndSend(WatchBatch batch) {
    encoding_.Run(call_, [self = shared_from_this(), batch = std::move(batch)] {
      self->Send(EncodeBatch(batch, self->encoding_));
    });
  }

  // Sends the messages of one batch, each when the caller has taken the one before.
  void Send(std::deque<std::string> messages) {
    if (messages.empty()) {
      relay_.RequestNextBatch();
      return;
    }
    std::string first = std::move(messages.front());
    messages.pop_front();
    call_.Write(std::move(first),
                [self = shared_from_this(), rest = std::move(messages)]() mutable {
                  self->Send(std::move(rest));
                });
  }

  const ServerCall call_;
  const Encoding encoding_;
  WatchRelay relay_;
};

void ServeWatch(Backend backend, const ServerCall& call, const SharedCatalog& catalog,
                const twin::WatchRequest& request) {
  absl::StatusOr<WatchRequest> wanted = RequestDecoder(*catalog).Decode(request);
  if (!wanted.ok()) {
    call.Finish(wanted.status());
    return;
  }
  const Encoding encoding{request.as_json(), backend.worker};
  std::make_shared<GrpcWatch>(backend.core, call, encoding)
      ->Start(backend.registry, *std::move(wanted));
}

}  // namespace

void AddReadMethods(Server& server, Backend backend) {
  AddClusterMethod<twin::GetRequest>(server, backend, "Get", ServeGet);
  AddClusterMethod<twin::ListRequest>(server, backend, "List", ServeList);
  AddClusterMethod<twin::WatchRequest>(server, backend, "Watch", ServeWatch);
}

}  // namespace pinnace::api_server
