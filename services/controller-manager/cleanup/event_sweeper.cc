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
constexpr absl::Duration kFirstSweep = absl::Seconds(30);  // Start-up has better things to do.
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
  std::string ns;  // If set, all its events go, expired or not.
  absl::AnyInvocable<void(const Sweep&)> done;

  std::string continue_token;
  int deletes_in_flight = 0;
  bool progressed = false;  // Whether anything has gone since the first page.
  bool complete = true;     // Whether all that was to go has gone.
  absl::Time next_expiry = absl::InfiniteFuture();
};

EventSweeper::EventSweeper(ControllerContext context)
    : context_(context),
      next_sweep_(context.env.executor.RunAfter(kFirstSweep, [this] { Expire(); })) {}

void EventSweeper::Clear(const std::string& ns, absl::AnyInvocable<void(bool cleared)> done) {
  auto sweep = std::make_shared<Sweep>();
  sweep->ns = ns;
  sweep->done = [done = std::move(done)](const Sweep& ended) mutable { done(ended.complete); };
  ReadPage(sweep);
}

void EventSweeper::Expire() {
  auto sweep = std::make_shared<Sweep>();
  sweep->done = [this](const Sweep& ended) {
    const absl::Duration wait =
        ended.complete ? std::clamp(ended.next_expiry - context_.Now(), kSweepInterval, kTimeToLive)
                       : kSweepInterval;
    next_sweep_ = context_.env.executor.RunAfter(wait, [this] { Expire(); });
  };
  ReadPage(sweep);
}

void EventSweeper::ReadPage(const std::shared_ptr<Sweep>& sweep) {
  ListRequest request{.selection = {.kind = &kinds::kEvent, .ns = sweep->ns},
                      .limit = kPageSize,
                      .continue_token = sweep->continue_token};
  context_.client.List(std::move(request), [this, sweep](absl::StatusOr<ListPage> page) {
    if (page.ok()) return SweepPage(sweep, *page);
    // The sweep's own deletes can push its revision out of the history.
    if (absl::IsOutOfRange(page.status()) && std::exchange(sweep->progressed, false)) {
      sweep->continue_token.clear();
      return ReadPage(sweep);
    }
    sweep->complete = false;
    sweep->done(*sweep);
  });
}

void EventSweeper::SweepPage(const std::shared_ptr<Sweep>& sweep, const ListPage& page) {
  sweep->continue_token = page.continue_token;
  const absl::Time now = context_.Now();
  for (const ObjectPtr& event : page.objects) {
    if (const absl::Time expiry = ExpiryOf(*event, now); sweep->ns.empty() && expiry > now) {
      sweep->next_expiry = std::min(sweep->next_expiry, expiry);
      continue;
    }
    Write write = Write::ToDelete(*event);
    write.if_revision = event->revision();  // It may just have been repeated.
    ++sweep->deletes_in_flight;
    context_.writer.Submit(std::move(write), [this, sweep](const WriteResult& result) {
      const bool removed = result.effect == WriteResult::Effect::kRemoved;
      sweep->progressed |= removed;
      sweep->complete &= removed || absl::IsNotFound(result.status);
      if (--sweep->deletes_in_flight == 0) FinishPage(sweep);
    });
  }
  if (sweep->deletes_in_flight == 0) FinishPage(sweep);
}

void EventSweeper::FinishPage(const std::shared_ptr<Sweep>& sweep) {
  sweep->continue_token.empty() ? sweep->done(*sweep) : ReadPage(sweep);
}

}  // namespace pinnace::controller_manager
