#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "libs/codec/object_json.h"
#include "libs/object/wire.h"
#include "services/api-server/grpc/backend.h"
#include "services/api-server/relay/watch_relay.h"

namespace pinnace::api_server {
namespace {

constexpr int kJsonFieldNumber = 1000;  // The field `json` of the Object message.
// JSON is larger than protobuf, though for real objects by less than this factor.
constexpr size_t kJsonGrowth = 4;

// Whether a caller wants its objects as JSON or as protobuf, and the thread on which to encode
// them.
struct Encoding {
  // Returns the bytes of the Object message that carries `object`.
  std::string Wrap(const Object& object) const {
    if (!as_json) return WrapObject(object);
    std::string json;
    AppendJson(object, json);
    std::string wrapped;
    wire::AppendBytes(wrapped, kJsonFieldNumber, json);
    return wrapped;
  }

  // Runs a task that encodes objects: on the worker for JSON, which can take long, and otherwise on
  // the server's thread.
  void Run(const ServerCall& call, Task task) const {
    if (as_json) {
      worker.Post(std::move(task));
    } else {
      call.Dispatch(std::move(task));
    }
  }

  bool as_json;
  Executor& worker;
};

void ServeGet(Backend backend, const ServerCall& call, const twin::GetRequest& request) {
  absl::StatusOr<RequestDecoder::ObjectName> wanted =
      RequestDecoder(backend.catalog).Decode(request);
  if (!wanted.ok()) {
    call.Finish(wanted.status());
    return;
  }
  const Encoding encoding{request.as_json(), backend.worker};
  backend.core.Post([backend, call, encoding, wanted = *std::move(wanted)] {
    absl::StatusOr<ObjectPtr> object =
        backend.registry.Get(*call.caller(), *wanted.kind, wanted.key);
    if (!object.ok()) {
      call.Finish(object.status());
      return;
    }
    encoding.Run(call, [call, encoding, object = *std::move(object)] {
      twin::GetResponse response;
      response.set_object(encoding.Wrap(*object));
      call.Reply(response.SerializeAsString());
    });
  });
}

std::string EncodePage(const ListPage& page, Encoding encoding) {
  twin::ListResponse response;
  for (const ObjectPtr& object : page.objects) response.add_objects(encoding.Wrap(*object));
  response.set_revision(page.revision);
  response.set_continue_token(page.continue_token);
  return response.SerializeAsString();
}

void ServeList(Backend backend, const ServerCall& call, const twin::ListRequest& request) {
  absl::StatusOr<ListRequest> wanted = RequestDecoder(backend.catalog).Decode(request);
  if (!wanted.ok()) {
    call.Finish(wanted.status());
    return;
  }
  const Encoding encoding{request.as_json(), backend.worker};
  backend.core.Post([backend, call, encoding, wanted = *std::move(wanted)] {
    const size_t max_bytes = encoding.as_json ? kMaxBatchBytes / kJsonGrowth : kMaxBatchBytes;
    absl::StatusOr<CountedPage> page = backend.registry.List(*call.caller(), wanted, max_bytes);
    if (!page.ok()) {
      call.Finish(page.status());
      return;
    }
    encoding.Run(call, [call, encoding, page = *std::move(page)] {
      call.Reply(EncodePage(page, encoding));
    });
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

void ServeWatch(Backend backend, const ServerCall& call, const twin::WatchRequest& request) {
  absl::StatusOr<WatchRequest> wanted = RequestDecoder(backend.catalog).Decode(request);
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
  AddClusterMethod<twin::GetRequest>(server, "Get", std::bind_front(ServeGet, backend));
  AddClusterMethod<twin::ListRequest>(server, "List", std::bind_front(ServeList, backend));
  AddClusterMethod<twin::WatchRequest>(server, "Watch", std::bind_front(ServeWatch, backend));
}

}  // namespace pinnace::api_server
