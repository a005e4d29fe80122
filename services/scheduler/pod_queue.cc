#include "services/scheduler/pod_queue.h"

#include "libs/base/backoff.h"

namespace pinnace::scheduler {
namespace {

constexpr size_t kWakesWithoutRest = 16;
constexpr absl::Duration kRestPerWake = absl::Milliseconds(1);
constexpr Backoff kReportPause{absl::Seconds(1), absl::Seconds(16)};

}  // namespace

PodQueue::PodQueue(Executor& executor, Task on_work)
    : executor_(executor), on_work_(std::move(on_work)) {}

void PodQueue::Add(const IndexedPod& pod) {
  const GroupKey key(pod.compiled.get(), pod.nominated_node);
  Arrival arrival = 0;
  if (const auto known = places_.find(&pod); known != places_.end()) {
    if (known->second.group->key == key) return;
    arrival = known->second.arrival;
    Remove(pod);
  } else {
    arrival = ++last_arrival_;
  }
  Group& group = groups_[key];
  if (group.compiled == nullptr) {
    group.key = key;
    group.compiled = pod.compiled;
    group.founded = ++last_arrival_;
  }
  group.pods.emplace(arrival, &pod);
  group.outdated |= arrival < group.first_untold;
  places_.emplace(&pod, Place{&group, arrival});
  // Even a parked group is tried again, so that the newcomer is told the current reason.
  Activate(group);
  on_work_();
}

void PodQueue::Remove(const IndexedPod& pod) {
  const auto place = places_.extract(&pod);
  if (!place) return;
  Group& group = *place.mapped().group;
  group.pods.erase(place.mapped().arrival);
  if (group.pods.empty()) {
    Unlist(group);
    groups_.erase(groups_.find(group.key));
  } else if (group.turn) {
    Activate(group);
  }
}

const IndexedPod* PodQueue::Next() {
  if (!woken_.empty() && !rest_) ReleaseWoken();
  return active_.empty() ? nullptr : active_.begin()->second->pods.begin()->second;
}

void PodQueue::Park(const IndexedPod& pod, std::string message, std::vector<Signal> retry_on) {
  Group& group = *places_.at(&pod).group;
  Unlist(group);
  group.retry_on = std::move(retry_on);
  for (const Signal signal : group.retry_on) waiting_[signal].insert(&group);
  group.outdated |= group.message != message;
  group.message = std::move(message);
  ScheduleReports(group);
}

void PodQueue::Raise(Signal signal) {
  const auto waiters = waiting_.extract(signal);
  if (!waiters) return;
  for (Group* group : waiters.mapped()) {
    StopWaiting(*group);
    woken_.insert(group);
  }
  on_work_();
}

std::optional<PodQueue::Report> PodQueue::NextReport() {
  while (!to_report_.empty()) {
    Group& group = *to_report_.begin()->second;
    const auto next = group.pods.lower_bound(group.first_untold);
    if (next != group.pods.end()) {
      group.first_untold = next->first + 1;
      return Report{*next->second, group.message};
    }
    to_report_.erase(to_report_.begin());
  }
  return std::nullopt;
}

void PodQueue::ReportAgain(const IndexedPod& pod) {
  const auto place = places_.find(&pod);
  if (place == places_.end()) return;
  place->second.group->outdated = true;
  ScheduleReports(*place->second.group);
}

void PodQueue::Activate(Group& group) {
  Unlist(group);
  group.turn = Turn(-int64_t{group.compiled->priority}, group.pods.begin()->first);
  active_.emplace(*group.turn, &group);
}

void PodQueue::Unlist(Group& group) {
  if (group.turn) {
    active_.erase(*group.turn);
    group.turn.reset();
    return;
  }
  StopWaiting(group);
  woken_.erase(&group);
  to_report_.erase(group.founded);
}

void PodQueue::StopWaiting(Group& group) {
  for (const Signal signal : std::exchange(group.retry_on, {})) {
    const auto waiters = waiting_.find(signal);
    if (waiters == waiting_.end()) continue;
    waiters->second.erase(&group);
    if (waiters->second.empty()) waiting_.erase(waiters);
  }
}

void PodQueue::ReleaseWoken() {
  const auto woken = std::exchange(woken_, {});
  for (Group* group : woken) Activate(*group);
  if (woken.size() <= kWakesWithoutRest) return;
  rest_ = executor_.RunAfter(kRestPerWake * woken.size(), [this] {
    on_work_();
    rest_.reset();
  });
}

void PodQueue::ScheduleReports(Group& group) {
  // An active group is about to be tried, and is parked again if that fails.
  if (group.turn) return;
  if (group.outdated && !group.pause) {
    group.outdated = false;
    group.first_untold = 0;
    ++group.rounds_in_a_row;
    group.pause = executor_.RunAfter(kReportPause.After(group.rounds_in_a_row), [this, &group] {
      group.pause.reset();
      if (group.outdated) {
        ScheduleReports(group);
      } else {
        group.rounds_in_a_row = 0;
      }
    });
  }
  to_report_.emplace(group.founded, &group);
  on_work_();
}

}  // namespace pinnace::scheduler
