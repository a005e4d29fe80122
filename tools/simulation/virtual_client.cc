#include "tools/simulation/virtual_client.h"

#include <algorithm>
#include <map>
#include <utility>

namespace pinnace::simulation {
namespace {

constexpr absl::Duration kCallDeadline = absl::Seconds(5);
// How long it takes to notice that a link is cut.
constexpr absl::Duration kKeepalive = absl::Seconds(1);

absl::Status Broken() { return absl::UnavailableError("the connection to the api-server broke"); }

}  // namespace

// A client's connection, which it shares with its messages in flight. A message finds its call or
// watch by id, and is dropped if that call or watch has ended.
struct VirtualClient::Link : std::enable_shared_from_this<Link> {
  struct Call {
    absl::AnyInvocable<void(absl::Status)> fail;
    Timer deadline;
  };
  struct OpenWatch {
    WatchHandler handler;
    std::unique_ptr<api_server::WatchStream> stream;
    absl::Time last_arrival = absl::InfinitePast();
    bool broken = false;
  };

  Link(VirtualTime& time, const std::unique_ptr<api_server::Registry>& server,
       const LinkFaults& faults, Identity identity)
      : time(time), server(server), faults(faults), identity(std::move(identity)) {}

  absl::Duration Latency() const {
    return absl::Microseconds(100 + time.environment().random.Below(900));
  }
  bool Loses() const {
    return faults.loss > 0 && time.environment().random.Fraction() < faults.loss;
  }
  absl::Duration TimeToNotice() const { return faults.cut ? kKeepalive : Latency(); }

  // Keeps the link alive until `task` has run.
  void After(absl::Duration delay, Task task) {
    time.PostAfter(delay,
                   [self = shared_from_this(), task = std::move(task)]() mutable { task(); });
  }

  void FailCall(int id, absl::Status status) {
    auto call = calls.extract(id);
    if (!call.empty()) call.mapped().fail(std::move(status));
  }

  // Carries a request to the server, where `serve` gets the registry and a way to answer.
  template <typename T, typename Serve>
  void Send(absl::Duration extra_delay, Reply<T> reply, Serve serve) {
    const int id = ++last_id;
    const auto caller = std::make_shared<Reply<T>>(std::move(reply));
    calls[id] = {[caller](absl::Status status) { (*caller)(std::move(status)); },
                 time.RunAfter(kCallDeadline, [this, id] {
                   FailCall(id, absl::DeadlineExceededError("the api-server did not answer"));
                 })};
    Reply<T> answer = [self = shared_from_this(), id, caller](absl::StatusOr<T> result) {
      if (self->faults.cut) return;
      if (self->Loses()) result = Broken();
      self->After(self->Latency(), [self, id, caller, result = std::move(result)]() mutable {
        const auto call = self->calls.extract(id);
        if (!call.empty()) (*caller)(std::move(result));
      });
    };
    After(Latency() + extra_delay,
          [this, id, serve = std::move(serve), answer = std::move(answer)]() mutable {
            if (server != nullptr && !faults.cut && !Loses()) {
              serve(*server, std::move(answer));
              return;
            }
            After(TimeToNotice(), [this, id] { FailCall(id, Broken()); });
          });
  }

  void Open(int id, WatchRequest request) {
    const auto found = watches.find(id);
    if (found == watches.end() || found->second->broken) return;
    OpenWatch& watch = *found->second;
    if (server == nullptr || faults.cut) {
      BreakWatch(id, watch);
      return;
    }
    const auto on_batch = [this, id, &watch](WatchBatch batch) {
      if (Loses()) {
        BreakWatch(id, watch);
        return;
      }
      watch.stream->Next();
      Deliver(id, watch, [batch = std::move(batch)](WatchHandler& handler) mutable {
        handler.on_batch(std::move(batch));
      });
    };
    const auto on_end = [this, id, &watch](const absl::Status& status) {
      Deliver(id, watch, [this, id, status](WatchHandler&) { EndWatch(id, status); });
    };
    watch.stream = server->Watch(identity, std::move(request), {on_batch, on_end});
  }

  // Carries a message to a watch's handler, after every message that was sent before it.
  void Deliver(int id, OpenWatch& watch, absl::AnyInvocable<void(WatchHandler&)> message) {
    watch.last_arrival = std::max(watch.last_arrival, time.Now() + Latency() + faults.watch_delay);
    After(watch.last_arrival - time.Now(), [this, id, message = std::move(message)]() mutable {
      const auto found = watches.find(id);
      if (found == watches.end() || found->second->broken) return;
      const std::shared_ptr<OpenWatch> held = found->second;  // The handler may cancel its watch.
      message(held->handler);
    });
  }

  void BreakWatch(int id, OpenWatch& watch) {
    watch.broken = true;
    watch.stream.reset();
    After(TimeToNotice(), [this, id] { EndWatch(id, Broken()); });
  }

  void EndWatch(int id, const absl::Status& status) {
    const auto watch = watches.extract(id);
    if (!watch.empty()) watch.mapped()->handler.on_end(status);
  }

  VirtualTime& time;
  const std::unique_ptr<api_server::Registry>& server;
  const LinkFaults& faults;
  const Identity identity;
  int last_id = 0;
  std::map<int, Call> calls;
  std::map<int, std::shared_ptr<OpenWatch>> watches;
};

VirtualClient::VirtualClient(VirtualTime& time, const std::unique_ptr<api_server::Registry>& server,
                             const LinkFaults& faults, Identity identity)
    : link_(std::make_shared<Link>(time, server, faults, std::move(identity))) {}

VirtualClient::~VirtualClient() {
  link_->calls.clear();
  link_->watches.clear();
}

void VirtualClient::Get(const Kind& kind, ObjectKey key, Reply<ObjectPtr> reply) {
  link_->Send(
      {}, std::move(reply),
      [&link = *link_, &kind, key = std::move(key)](api_server::Registry& server, auto answer) {
        server.GetInVersion(link.identity, kind, /*version=*/"", key, std::move(answer));
      });
}

void VirtualClient::List(ListRequest request, Reply<ListPage> reply) {
  link_->Send(
      {}, std::move(reply),
      [&link = *link_, request = std::move(request)](api_server::Registry& server, auto answer) {
        server.ListInVersion(link.identity, request, api_server::kMaxBatchBytes, /*at=*/0,
                             std::move(answer));
      });
}

void VirtualClient::Commit(WriteBatch batch, Reply<std::vector<WriteResult>> reply) {
  using Results = std::vector<WriteResult>;
  link_->Send(link_->faults.write_delay, std::move(reply),
              [&link = *link_, batch = std::move(batch)](api_server::Registry& server,
                                                         Reply<Results> answer) mutable {
                if (link.faults.drop_write_replies) {
                  answer = [answer = std::move(answer)](const auto&) mutable { answer(Broken()); };
                }
                server.Commit(link.identity, std::move(batch), std::move(answer));
              });
}

Handle VirtualClient::Watch(WatchRequest request, WatchHandler handler) {
  const int id = ++link_->last_id;
  link_->watches[id] = std::make_shared<Link::OpenWatch>(Link::OpenWatch{std::move(handler)});
  link_->After(link_->Latency(), [&link = *link_, id, request = std::move(request)]() mutable {
    link.Open(id, std::move(request));
  });
  return Handle([link = link_, id] { link->watches.erase(id); });
}

void VirtualClient::BreakConnection() {
  for (const auto& [id, watch] : link_->watches) link_->BreakWatch(id, *watch);
  for (const auto& [id, call] : link_->calls) {
    link_->After(link_->TimeToNotice(), [&link = *link_, id = id] { link.FailCall(id, Broken()); });
  }
}

}  // namespace pinnace::simulation
