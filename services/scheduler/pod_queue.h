#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include "libs/base/executor.h"
#include "services/scheduler/index/cluster_index.h"
#include "services/scheduler/index/signal.h"

namespace pinnace::scheduler {

// The pods that wait for a node: highest priority first, then in order of arrival.
//
//   const IndexedPod* pod = queue.Next();
//   if (fits) queue.Remove(*pod); else queue.Park(*pod, message, decision.retry_on);
//
// Pods of one template and nominated node share every verdict, so they are parked and woken as a
// group, and one failed attempt answers for all. A parked group costs nothing until a signal that
// it waits for is raised. It is then tried at once. But after a batch of groups has been woken, the
// next batch waits a millisecond for each group of the earlier batch, so that futile attempts
// cannot crowd out other pods.
//
// The queue also says which parked pods should be told why they wait. A pod is told at once. When
// the reason keeps changing, a group is told again after 1 s, then 2 s, and so on up to 16 s.
class PodQueue {
 public:
  struct Report {
    const IndexedPod& pod;
    const std::string& message;
  };

  // `on_work` is called when Next() or NextReport() may have something new. It must not call the
  // queue.
  PodQueue(Executor& executor, Task on_work);

  // A pod that is already in the queue keeps its place. Add a pod again whenever its template or
  // its nominated node changes.
  void Add(const IndexedPod& pod);
  // Does nothing if the pod is not in the queue. Remove a pod before it leaves the index.
  void Remove(const IndexedPod& pod);

  size_t size() const { return places_.size(); }

  // Returns the pod to try now, or null if there is none. The pod stays in the queue.
  const IndexedPod* Next();
  // Marks the pod that Next() returned as unschedulable, with the rest of its group, until one of
  // the signals is raised.
  void Park(const IndexedPod& pod, std::string message, std::vector<Signal> retry_on);
  void Raise(Signal signal);

  // Returns the next pod that should be told why it waits. The report is valid until the queue
  // changes.
  std::optional<Report> NextReport();
  // Schedules another report for the pod's group. Call it when the write of a report has failed.
  void ReportAgain(const IndexedPod& pod);

 private:
  using Arrival = uint64_t;
  using Turn = std::pair<int64_t, Arrival>;  // The negated priority, then the arrival.

  using GroupKey = std::pair<const PodTemplate*, std::string>;

  struct Group {
    GroupKey key;
    std::shared_ptr<const PodTemplate> compiled;
    Arrival founded = 0;  // When the group was made, which orders the reports.
    absl::btree_map<Arrival, const IndexedPod*> pods;
    std::optional<Turn> turn;  // The group's key in `active_`, unless it is parked.
    std::vector<Signal> retry_on;

    std::string message;
    Arrival first_untold = 0;    // The pods that arrived before this have been told `message`.
    bool outdated = false;       // Whether the pods already told need a new report.
    int rounds_in_a_row = 0;     // Rounds of reports since the message was last steady.
    std::optional<Timer> pause;  // No new round of reports begins while it runs.
  };
  struct Place {
    Group* group;
    Arrival arrival;
  };

  void Activate(Group& group);
  // Takes the group out of `active_`, `waiting_`, `woken_` and `to_report_`.
  void Unlist(Group& group);
  void StopWaiting(Group& group);
  void ReleaseWoken();
  void ScheduleReports(Group& group);

  Executor& executor_;
  Task on_work_;
  Arrival last_arrival_ = 0;
  absl::node_hash_map<GroupKey, Group> groups_;
  absl::flat_hash_map<const IndexedPod*, Place> places_;

  // Each group is in exactly one of `active_`, `waiting_` and `woken_`.
  absl::btree_map<Turn, Group*> active_;
  absl::flat_hash_map<Signal, absl::flat_hash_set<Group*>> waiting_;
  absl::flat_hash_set<Group*> woken_;
  std::optional<Timer> rest_;  // While it runs, woken groups stay in `woken_`.

  absl::btree_map<Arrival, Group*> to_report_;  // Parked groups, by `founded`.
};

}  // namespace pinnace::scheduler
