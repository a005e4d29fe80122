#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "libs/codec/object_json.h"
#include "services/api-server/https/failure.h"
#include "services/api-server/rest/options.h"
#include "services/api-server/rest/rendering.h"
#include "services/api-server/rest/verbs.h"

namespace pinnace::api_server::rest {
namespace {

constexpr char kInitialEventsEnd[] = "k8s.io/initial-events-end";
// A watch that may last longer than this ends with a bookmark.
constexpr int64_t kBriefWatchSeconds = 2;
constexpr int64_t kLongestWatchSeconds = int64_t{365} * 24 * 3600;

absl::string_view EventName(WatchEvent::Type type) {
  if (type == WatchEvent::Type::kAdded) return "ADDED";
  return type == WatchEvent::Type::kModified ? "MODIFIED" : "DELETED";
}

// Turns the batches of one watch into lines of JSON.
class EventWriter {
 public:
  EventWriter(const Catalog& catalog, const WatchOptions& options, const Format& format)
      : catalog_(catalog),
        kind_(*options.selection.kind),
        format_(format),
        bookmarks_(options.bookmarks),
        in_initial_events_(options.initial_events),
        position_(options.initial_events ? 0 : options.revision) {}

  std::string Events(const WatchBatch& batch) {
    std::string out;
    for (const WatchEvent& event : batch.events) {
      // A watch from a future revision is silent until the cluster gets there.
      if (event.object->revision() > position_) Append(EventName(event.type), *event.object, out);
    }
    if (batch.revision <= position_) return out;
    position_ = batch.revision;
    const bool only_progress = batch.events.empty() && !batch.cluster;
    if (in_initial_events_ || only_progress) out += Bookmark();
    in_initial_events_ = false;
    return out;
  }

  // Says how far the watch has come. Empty if the caller takes no bookmarks.
  std::string Bookmark() {
    std::string out;
    if (!bookmarks_ || position_ == 0) return out;
    const std::unique_ptr<Message> mark = kind_.NewMessage();
    v1::ObjectMeta& metadata = MutableMetadataOf(*mark);
    metadata.set_resource_version(absl::StrCat(position_));
    if (in_initial_events_) (*metadata.mutable_annotations())[kInitialEventsEnd] = "true";
    Append("BOOKMARK", *Object::From(*mark), out);
    return out;
  }

  static std::string Error(const absl::Status& error) {
    const v1::Status failure = FailureStatus(error);
    std::string out;
    AppendWatchEvent("ERROR", &failure, out);
    return out;
  }

 private:
  void Append(absl::string_view type, const Object& object, std::string& out) {
    AppendWatchEvent(type, RenderObject(catalog_, object, format_, absl::Now(), columns_), out);
    columns_ = TableColumns::kOmit;
  }

  const Catalog& catalog_;
  const Kind& kind_;
  const Format format_;
  const bool bookmarks_;
  bool in_initial_events_;
  Revision position_;  // The caller has had everything up to here.
  TableColumns columns_ = TableColumns::kInclude;
};

// The core's end of a watch, touched only there. The watch's own handlers keep it alive.
struct Tap {
  std::unique_ptr<WatchStream> stream;
};

// The front's end. It asks for a batch only when the socket has taken the last, so changes pile up
// in the store's history and not here. The exchange owns it.
class WatchRelay : public std::enable_shared_from_this<WatchRelay> {
 public:
  WatchRelay(CallPtr call, WatchOptions options)
      : call_(std::move(call)),
        options_(std::move(options)),
        events_(call_->catalog, options_, call_->format) {}

  void Start() {
    call_->exchange->OnGone([self = shared_from_this()] { self->Close(); });
    call_->core.Post([&registry = call_->registry, caller = call_->request.caller,
                      options = options_, tap = tap_, handler = Handler()]() mutable {
      WatchRequest request{.selections = std::move(options.others)};
      request.selections.push_back(std::move(options.selection));
      if (!options.initial_events && registry.ready()) {
        const Revision now = registry.revision();
        request.after = options.revision == 0 ? now : std::min(options.revision, now);
      }
      tap->stream = registry.Watch(caller, std::move(request), std::move(handler));
    });
  }

 private:
  // Runs on the core, and so holds the relay only weakly.
  WatchHandler Handler() {
    auto on_batch = [&core = call_->core, &front = call_->front, weak = weak_from_this(),
                     tap = tap_](WatchBatch batch) {
      front.Post([&core, weak, tap, batch = std::move(batch)] {
        if (const auto self = weak.lock()) {
          self->Send(batch);
          return;
        }
        core.Post([tap] { tap->stream.reset(); });
      });
    };
    auto on_end = [&front = call_->front, weak = weak_from_this(), tap = tap_](absl::Status why) {
      front.Post([weak, why = std::move(why)] {
        if (const auto self = weak.lock()) self->Fail(why);
      });
      tap->stream.reset();
    };
    return {std::move(on_batch), std::move(on_end)};
  }

  void Send(const WatchBatch& batch) {
    if (closed_) return;
    if (!started_) StartStream();
    std::string chunk = events_.Events(batch);
    if (chunk.empty()) return AskForMore();
    call_->exchange->Write(std::move(chunk), [self = shared_from_this()] { self->AskForMore(); });
  }

  void StartStream() {
    started_ = true;
    call_->exchange->Start(call_->Response(200, ""));
    if (options_.timeout_seconds == 0) return;
    const int64_t seconds = std::clamp<int64_t>(options_.timeout_seconds, 0, kLongestWatchSeconds);
    timeout_ = call_->front.RunAfter(absl::Seconds(seconds), [this, seconds] {
      shared_from_this()->Finish(seconds > kBriefWatchSeconds ? events_.Bookmark() : "");
    });
  }

  void AskForMore() {
    call_->core.Post([tap = tap_] {
      if (tap->stream) tap->stream->Next();
    });
  }

  // Clients look for "too old" in the stream, even when it is known from the start.
  void Fail(const absl::Status& why) {
    if (closed_) return;
    if (!started_ && !absl::IsOutOfRange(why)) {
      call_->Fail(why);
      return;
    }
    if (!started_) StartStream();
    Finish(EventWriter::Error(why));
  }

  void Finish(std::string last_chunk) {
    Close();
    if (!last_chunk.empty()) {
      call_->exchange->Write(std::move(last_chunk), [] {});
    }
    call_->exchange->Finish();
  }

  void Close() {
    closed_ = true;
    timeout_.Cancel();
    call_->core.Post([tap = tap_] { tap->stream.reset(); });
  }

  const CallPtr call_;
  const WatchOptions options_;
  const std::shared_ptr<Tap> tap_ = std::make_shared<Tap>();
  EventWriter events_;
  Timer timeout_;
  bool started_ = false;
  bool closed_ = false;
};

}  // namespace

absl::Status ServeWatch(const CallPtr& call) {
  const absl::StatusOr<WatchOptions> options = ReadWatchOptions(call->route, call->request.query);
  if (!options.ok()) return options.status();
  AwaitRevision(call, options->initial_events ? options->revision : 0,
                [options = *options](const CallPtr& ready, const absl::Status& reached) {
                  if (reached.ok()) return std::make_shared<WatchRelay>(ready, options)->Start();
                  ready->exchange->Respond(ready->Response(200, EventWriter::Error(reached)));
                });
  return absl::OkStatus();
}

absl::Status ServeDashboardWatch(const CallPtr& call) {
  const WatchOptions options = {.selection = {&kinds::kNode},
                                .others = {{&kinds::kPod},
                                           {&kinds::kDeployment},
                                           {&kinds::kReplicaSet},
                                           {&kinds::kReplicationController},
                                           {&kinds::kStatefulSet},
                                           {&kinds::kDaemonSet},
                                           {&kinds::kJob},
                                           {&kinds::kEvent}},
                                .initial_events = true,
                                .bookmarks = true};
  std::make_shared<WatchRelay>(call, options)->Start();
  return absl::OkStatus();
}

}  // namespace pinnace::api_server::rest
