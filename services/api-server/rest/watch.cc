#include "services/api-server/rest/watch.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "services/api-server/relay/watch_relay.h"
#include "services/api-server/rest/verbs.h"
#include "services/api-server/rest/watch_events.h"

namespace pinnace::api_server::rest {
namespace {

// A watch whose timeout is longer than this ends with a bookmark.
constexpr int64_t kBriefWatchSeconds = 2;
constexpr int64_t kLongestWatchSeconds = int64_t{365} * 24 * 3600;

// Returns what to ask of the registry. Call it on the core.
WatchRequest WatchRequestFor(WatchOptions options, const Registry& registry) {
  WatchRequest request{.selections = std::move(options.selections)};
  if (!options.initial_events && registry.ready()) {
    // A watch from a future revision starts now, and WatchEventWriter drops the early events.
    const Revision current = registry.revision();
    request.after = options.revision == 0 ? current : std::min(options.revision, current);
  }
  return request;
}

// One watch over HTTPS. It lives on the HTTP thread, and the callbacks of its exchange own it.
class HttpWatch : public std::enable_shared_from_this<HttpWatch> {
 public:
  HttpWatch(CallPtr call, const WatchOptions& options)
      : call_(std::move(call)),
        timeout_seconds_(options.timeout_seconds),
        relay_(call_->core),
        events_(*call_->route.served, options, call_->format) {}

  void Start(WatchOptions options) {
    call_->exchange->OnGone([self = shared_from_this()] { self->Close(); });
    relay_.Open([&registry = call_->registry, caller = call_->request.caller,
                 options = std::move(options), handler = MakeHandler()]() mutable {
      WatchRequest request = WatchRequestFor(std::move(options), registry);
      return registry.Watch(caller, std::move(request), std::move(handler));
    });
  }

 private:
  // Returns a handler that passes what the core reports to the HTTP thread. The handler holds this
  // watch only weakly, because a Call must never be destroyed on the core.
  WatchHandler MakeHandler() {
    auto on_batch = [&front = call_->front, weak = weak_from_this()](WatchBatch batch) {
      front.Post([weak, batch = std::move(batch)] {
        if (const auto self = weak.lock()) self->Send(batch);
      });
    };
    auto on_end = [&front = call_->front, weak = weak_from_this()](absl::Status error) {
      front.Post([weak, error = std::move(error)] {
        if (const auto self = weak.lock()) self->Fail(error);
      });
    };
    return {.on_batch = std::move(on_batch), .on_end = std::move(on_end)};
  }

  void Send(const WatchBatch& batch) {
    if (closed_) return;
    if (!response_started_) StartResponse();
    std::string chunk = events_.WriteBatchEvents(batch);
    if (chunk.empty()) {
      relay_.RequestNextBatch();
      return;
    }
    call_->exchange->Write(std::move(chunk),
                           [self = shared_from_this()] { self->relay_.RequestNextBatch(); });
  }

  // Sends the head of the response, and starts the timeout.
  void StartResponse() {
    response_started_ = true;
    call_->exchange->Start(call_->Response(200, ""));
    if (timeout_seconds_ == 0) return;
    const int64_t seconds = std::clamp<int64_t>(timeout_seconds_, 0, kLongestWatchSeconds);
    timeout_ = call_->front.RunAfter(absl::Seconds(seconds), [this, seconds] {
      const std::shared_ptr<HttpWatch> keep_alive = shared_from_this();
      Finish(seconds > kBriefWatchSeconds ? events_.WriteBookmark() : "");
    });
  }

  void Fail(const absl::Status& error) {
    if (closed_) return;
    // Clients look for "too old" in the stream, even when it is known from the start.
    if (!response_started_ && !absl::IsOutOfRange(error)) {
      Close();
      call_->Fail(error);
      return;
    }
    if (!response_started_) StartResponse();
    // A watch whose kind is no longer served just ends. The client learns why when it comes back.
    Finish(absl::IsNotFound(error) ? "" : WatchEventWriter::WriteError(error));
  }

  void Finish(std::string last_chunk) {
    Close();
    if (!last_chunk.empty()) call_->exchange->Write(std::move(last_chunk), /*on_sent=*/nullptr);
    call_->exchange->Finish();
  }

  void Close() {
    closed_ = true;
    timeout_.Cancel();
    relay_.Close();
  }

  const CallPtr call_;
  const int64_t timeout_seconds_;  // 0 if there is no timeout.
  WatchRelay relay_;
  WatchEventWriter events_;
  Timer timeout_;
  bool response_started_ = false;  // Whether the head of the response has been sent.
  bool closed_ = false;            // Once it is set, whatever the core still reports is dropped.
};

}  // namespace

void StartWatch(const CallPtr& call, const WatchOptions& options) {
  std::make_shared<HttpWatch>(call, options)->Start(options);
}

absl::Status ServeWatch(const CallPtr& call) {
  const absl::StatusOr<WatchOptions> options = ReadWatchOptions(call->route, call->request.query);
  if (!options.ok()) return options.status();
  auto start = [options = *options](const CallPtr& call, const absl::Status& reached) {
    if (reached.ok()) {
      StartWatch(call, options);
    } else {
      call->exchange->Respond(call->Response(200, WatchEventWriter::WriteError(reached)));
    }
  };
  AwaitRevision(call, options->initial_events ? options->revision : 0, std::move(start));
  return absl::OkStatus();
}

}  // namespace pinnace::api_server::rest
