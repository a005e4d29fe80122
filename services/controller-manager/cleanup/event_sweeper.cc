#include "services/controller-manager/cleanup/event_sweeper.h"

#include <algorithm>
#include <utility>

#include "libs/object/times.h"
#include "libs/views/events.h"
#include "pinnace/v1/event.pb.h"

namespace pinnace::controller_manager {
namespace {

constexpr absl::Duration kTimeToLive = absl::Hours(1);
constexpr absl::Duration kSweepInterval = absl::Minutes(5);
// The first sweep waits, so that it does not compete with the work of starting up.
constexpr absl::Duration kFirstSweep = absl::Seconds(30);
constexpr int kPageSize = 500;

}  // namespace

absl::Time ExpiryOf(const Object& event, absl::Time now) {
  absl::Time last = event.created();
  for (const absl::Time repeated : {LastTimestampOf(event), LastObservedTimeOf(event)}) {
    if (repeated <= now) last = std::max(last, repeated);
  }
  return last + kTimeToLive;
}

// One pass over the events, a page at a time.
struct EventSweeper::Sweep {
  std::string ns;  // If not empty, the sweep deletes all this namespace's events, expired or not.
  absl::AnyInvocable<void(const Sweep&)> done;

  std::string continue_token;
  int deletes_in_flight = 0;
  bool deleted_any = false;  // Whether an event has been deleted since the first page was read.
  bool complete = true;      // False once a read or a delete has failed.
  absl::Time next_expiry = absl::InfiniteFuture();  // Among the events that were kept.
};

EventSweeper::EventSweeper(ControllerContext context)
    : context_(context),
      next_sweep_(context.env.executor.RunAfter(kFirstSweep, [this] { SweepExpired(); })) {}

void EventSweeper::Clear(const std::string& ns, absl::AnyInvocable<void(bool cleared)> done) {
  auto sweep = std::make_shared<Sweep>();
  sweep->ns = ns;
  sweep->done = [done = std::move(done)](const Sweep& ended) mutable { done(ended.complete); };
  ReadPage(sweep);
}

void EventSweeper::SweepExpired() {
  auto sweep = std::make_shared<Sweep>();
  sweep->done = [this](const Sweep& ended) {
    absl::Duration wait = kSweepInterval;
    if (ended.complete) {
      wait = std::clamp(ended.next_expiry - context_.Now(), kSweepInterval, kTimeToLive);
    }
    next_sweep_ = context_.env.executor.RunAfter(wait, [this] { SweepExpired(); });
  };
  ReadPage(sweep);
}

void EventSweeper::ReadPage(const std::shared_ptr<Sweep>& sweep) {
  ListRequest request{.selection = {.kind = &kinds::kEvent, .ns = sweep->ns},
                      .limit = kPageSize,
                      .continue_token = sweep->continue_token};
  context_.client.List(std::move(request), [this, sweep](absl::StatusOr<ListPage> page) {
    if (page.ok()) {
      SweepPage(sweep, *page);
    } else if (absl::IsOutOfRange(page.status()) && sweep->deleted_any) {
      // The sweep's own deletes can push its revision out of the history, so it starts again.
      sweep->deleted_any = false;
      sweep->continue_token.clear();
      ReadPage(sweep);
    } else {
      sweep->complete = false;
      sweep->done(*sweep);
    }
  });
}

void EventSweeper::SweepPage(const std::shared_ptr<Sweep>& sweep, const ListPage& page) {
  sweep->continue_token = page.continue_token;
  const absl::Time now = context_.Now();
  for (const ObjectPtr& event : page.objects) {
    const absl::Time expiry = ExpiryOf(*event, now);
    if (sweep->ns.empty() && expiry > now) {
      sweep->next_expiry = std::min(sweep->next_expiry, expiry);
      continue;
    }
    Write write = Write::ToDelete(*event);
    // The delete must conflict if the event has just been repeated.
    write.if_revision = event->revision();
    ++sweep->deletes_in_flight;
    context_.writer.Submit(std::move(write), [this, sweep](const WriteResult& result) {
      const bool removed = result.effect == WriteResult::Effect::kRemoved;
      if (removed) sweep->deleted_any = true;
      if (!removed && !absl::IsNotFound(result.status)) sweep->complete = false;
      --sweep->deletes_in_flight;
      if (sweep->deletes_in_flight == 0) FinishPage(sweep);
    });
  }
  if (sweep->deletes_in_flight == 0) FinishPage(sweep);
}

void EventSweeper::FinishPage(const std::shared_ptr<Sweep>& sweep) {
  if (sweep->continue_token.empty()) {
    sweep->done(*sweep);
  } else {
    ReadPage(sweep);
  }
}

}  // namespace pinnace::controller_manager
