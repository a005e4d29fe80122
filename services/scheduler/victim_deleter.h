#pragma once

#include <string>

#include <absl/functional/any_invocable.h>

#include "libs/base/environment.h"
#include "libs/client/event_recorder.h"
#include "libs/client/writer.h"
#include "services/scheduler/preemption.h"

namespace pinnace::scheduler {

// Carries out preemptions: gives each victim its DisruptionTarget condition, deletes it, and
// records an event for it.
class VictimDeleter {
 public:
  // Who preempts, and where.
  struct Preemptor {
    ObjectPtr pod;
    std::string node;
    std::string scheduler_name;
    EventRecorder& events;
  };
  // `succeeded` is true if every victim is now deleted or was gone already.
  using Done = absl::AnyInvocable<void(bool succeeded)>;

  VictimDeleter(Environment env, Writer& writer);

  // Deletes the victims that are not terminating yet, and calls `done` once the cache shows what
  // became of them all. If there are none, it returns false and never calls `done`.
  bool Delete(const Preemption& preemption, Preemptor preemptor, Done done);

 private:
  struct Progress;
  void OnDeleteResult(Progress& progress, const Object& victim, const absl::Status& status);

  Environment env_;
  Writer& writer_;
  const Metrics::Counter count_victim_ = env_.metrics.NewCounter(
      {"evictions_total", "Pods deleted to get them off a node.", {{"cause", "preemption"}}});
};

}  // namespace pinnace::scheduler
