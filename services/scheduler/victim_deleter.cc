#include "services/scheduler/victim_deleter.h"

#include <memory>
#include <utility>

#include <absl/strings/str_cat.h>

#include "services/scheduler/pod_writes.h"

namespace pinnace::scheduler {

// One preemption, shared by the deletions of its victims.
struct VictimDeleter::Progress {
  Preemptor preemptor;
  Done done;
  int unanswered = 0;
  bool succeeded = true;
};

VictimDeleter::VictimDeleter(Environment env, Writer& writer) : env_(env), writer_(writer) {}

bool VictimDeleter::Delete(const Preemption& preemption, Preemptor preemptor, Done done) {
  const auto progress = std::make_shared<Progress>(Progress{std::move(preemptor), std::move(done)});
  for (const IndexedPod* indexed : preemption.victims) {
    const ObjectPtr& victim = indexed->object;
    if (victim->terminating()) continue;
    ++progress->unanswered;
    writer_.Submit(ToMarkPreempted(*victim, progress->preemptor.scheduler_name, env_.clock.Now()));
    writer_.Submit(Write::ToDelete(*victim), [this, progress, victim](const WriteResult& result) {
      OnDeleteResult(*progress, *victim, result.status);
    });
  }
  return progress->unanswered > 0;
}

void VictimDeleter::OnDeleteResult(Progress& progress, const Object& victim,
                                   const absl::Status& status) {
  const Preemptor& preemptor = progress.preemptor;
  if (status.ok()) {
    count_victim_();
    preemptor.events.Normal(
        victim, "Preempted",
        absl::StrCat("Preempted by pod ", preemptor.pod->uid(), " on node ", preemptor.node));
  } else if (!absl::IsNotFound(status)) {
    progress.succeeded = false;
  }
  --progress.unanswered;
  if (progress.unanswered == 0) progress.done(progress.succeeded);
}

}  // namespace pinnace::scheduler
