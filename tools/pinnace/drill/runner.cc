#include "tools/pinnace/drill/runner.h"

#include <absl/strings/str_format.h>

#include "libs/api/node_readiness.h"
#include "libs/api/pod_phase.h"
#include "libs/api/well_known.h"
#include "libs/faults/crash.h"
#include "pinnace/v1/node.pb.h"
#include "tools/pinnace/drill/drain.h"
#include "tools/pinnace/drill/narration.h"
#include "tools/pinnace/objects/applying.h"
#include "tools/pinnace/objects/output.h"

namespace pinnace::drill {
namespace {

constexpr absl::Duration kTimeToSetUp = absl::Minutes(2);
constexpr absl::Duration kTimeToCrash = absl::Seconds(10);

// Whether waiting would change nothing: it runs as wanted, or as far as there is room.
bool IsAtRest(const Ref& workload, const Census& census) {
  const std::vector<ObjectPtr> pods = census.PodsOf(workload);
  if (workload.kind != &kinds::kPod && IsSettled(workload, census)) return true;
  bool blocked = false;
  for (const ObjectPtr& pod : pods) {
    if (census.Serves(*pod) || HasEnded(*pod)) continue;
    if (!WhyUnschedulable(*pod)) return false;
    blocked = true;
  }
  return blocked || (!pods.empty() && !census.Wanted(workload));
}

class Runner {
 public:
  Runner(std::unique_ptr<Stage> stage, Referee::Printer print)
      : stage_(std::move(stage)), referee_(*stage_, std::move(print)) {}
  // The stage goes first, as it may call the referee until then.
  ~Runner() { stage_.reset(); }

  absl::StatusOr<Outcome> Run(const Drill& drill) {
    if (absl::Status status = SetUp(drill); !status.ok()) return status;
    referee_.StartClock();
    referee_.Hold(drill.always);
    for (const Step& step : drill.steps) {
      where_ = step.where;
      absl::Status status = Pass(step.at - referee_.elapsed());
      if (referee_.has_failed()) break;
      if (status.ok())
        status = std::visit([this](const auto& action) { return Take(action); }, step.action);
      if (!status.ok())
        return absl::Status(status.code(), absl::StrCat(where_, ": ", status.message()));
      referee_.Check();
    }
    return referee_.Finish();
  }

 private:
  const Census& census() const { return referee_.census(); }

  absl::Status SetUp(const Drill& drill) {
    const auto is_up = [&](const v1::Node& node) {
      const ObjectPtr stored = census().Find({&kinds::kNode, {.name = node.metadata().name()}});
      return stored != nullptr && TakesPods(*stored);
    };
    const absl::StatusOr<bool> up =
        Await([&] { return absl::c_all_of(drill.setting.nodes, is_up); }, kTimeToSetUp);
    if (!up.ok()) return up.status();
    if (!*up) return absl::DeadlineExceededError("the drill's nodes have not become Ready");
    if (absl::Status status = ApplyManifests(drill.manifests); !status.ok()) return status;
    std::vector<Ref> restless = census().Workloads();
    const auto at_rest = [&] {
      while (!restless.empty() &&
             (census().Find(restless.back()) == nullptr || IsAtRest(restless.back(), census())))
        restless.pop_back();
      return restless.empty();
    };
    return Await(at_rest, kTimeToSetUp).status();
  }

  // A failure ends the wait, as if it were done.
  absl::StatusOr<bool> Await(absl::FunctionRef<bool()> done, absl::Duration limit) {
    return stage_->RunUntil(
        [&] {
          referee_.Check();
          return referee_.has_failed() || done();
        },
        std::max(limit, absl::ZeroDuration()));
  }

  absl::Status Pass(absl::Duration span) {
    return Await([] { return false; }, span).status();
  }

  absl::Status ApplyManifests(const std::vector<NamedManifest>& manifests) {
    if (manifests.empty()) return absl::OkStatus();
    const absl::StatusOr<Stage::Results> results =
        stage_->Commit(ToApply(manifests, /*dry_run=*/false));
    return results.ok() ? JoinErrors(Refusals(manifests, *results)) : results.status();
  }

  // The file has been checked, so a refusal means that the cluster is not as the story supposes.
  absl::Status Commit(std::vector<Write> writes) {
    const absl::StatusOr<Stage::Results> results = stage_->Commit({.writes = std::move(writes)});
    if (!results.ok()) return results.status();
    for (const WriteResult& result : *results) {
      if (!result.status.ok()) FailStep(result.status.message());
    }
    return absl::OkStatus();
  }

  void FailStep(absl::string_view why, std::string details = {}) {
    referee_.Fail({absl::StrCat(where_, ": ", why), std::move(details)});
  }

  absl::Status Take(const Wait& wait) {
    referee_.Note("wait " + absl::FormatDuration(wait.span));
    return Pass(wait.span);
  }

  absl::Status Take(const Apply& apply) {
    referee_.Note("apply " + apply.path);
    return ApplyManifests(apply.manifests);
  }

  absl::Status Take(const Restart& restart) {
    referee_.Note("restart " + restart.workload.ToString());
    const std::string patch = absl::StrFormat(
        R"({"spec":{"template":{"metadata":{"annotations":{"kubectl.kubernetes.io/restartedAt":"%s"}}}}})",
        absl::FormatTime(stage_->Now(), absl::UTCTimeZone()));
    return Commit({{restart.workload.kind, restart.workload.key, Write::Patch{.json = patch}}});
  }

  absl::Status Take(const Scale& scale) {
    referee_.Note(absl::StrCat("scale ", scale.workload.ToString(), " to ", scale.replicas));
    return Commit({{scale.workload.kind, scale.workload.key, Write::Scale{scale.replicas}}});
  }

  absl::Status Take(const Delete& deletion) {
    const Subject& subject = deletion.subject;
    referee_.Note("delete " + subject.ToString());
    // As kubectl does, and whatever the kind's own default is.
    const Write::Delete options{.propagation = Propagation::kBackground};
    if (!subject.selector) return Commit({{subject.ref.kind, subject.ref.key, options}});
    std::vector<Write> writes;
    for (const ObjectPtr& pod : subject.Pods(census())) {
      if (!pod->terminating() && std::ssize(writes) != deletion.count)
        writes.push_back(Write::ToDelete(*pod));
    }
    if (std::ssize(writes) < deletion.count.value_or(1)) {
      FailStep(absl::StrCat("the selector matches too few pods to delete: ", writes.size()));
      return absl::OkStatus();
    }
    return Commit(std::move(writes));
  }

  absl::Status Take(const Crash& crash) {
    referee_.Note("crash " + crash.subject.ToString());
    std::vector<ObjectPtr> victims;
    std::vector<Write> writes;
    for (const ObjectPtr& pod : crash.subject.Pods(census())) {
      if (std::ssize(writes) == crash.count || pod->terminating() ||
          census().IsDown(pod->node_name()))
        continue;
      if (absl::StatusOr<Write> write = WriteToCrash(*pod, crash.container); write.ok()) {
        victims.push_back(pod);
        writes.push_back(*std::move(write));
      }
    }
    if (std::ssize(writes) < crash.count) {
      FailStep(absl::StrCat("too few pods are running the container to crash: ", writes.size()));
      return absl::OkStatus();
    }
    if (absl::Status status = Commit(std::move(writes)); !status.ok()) return status;
    const auto has_crashed = [&](const ObjectPtr& victim) {
      const ObjectPtr& pod = census().Find(RefTo(*victim));
      return pod == nullptr || RestartsOf(*pod) > RestartsOf(*victim) ||
             !WriteToCrash(*pod, crash.container).ok();
    };
    return Await([&] { return absl::c_all_of(victims, has_crashed); }, kTimeToCrash).status();
  }

  absl::Status Take(const Drain& drain) {
    referee_.Note("drain " + drain.target);
    const auto held = DrainNodes(*stage_, census(), drain.nodes, drain.within);
    if (!held.ok() || held->empty()) return held.status();
    Table table;
    for (const auto& [pod, why] : *held) table.Add({pod.name, why});
    FailStep(
        absl::StrCat(drain.target, " is not drained after ", absl::FormatDuration(drain.within)),
        table.Take("  "));
    return absl::OkStatus();
  }

  absl::Status Take(const Uncordon& uncordon) {
    referee_.Note("uncordon " + uncordon.target);
    return SetCordoned(*stage_, uncordon.nodes, false);
  }

  absl::Status Take(const Disturb& disturb) {
    referee_.Note(disturb.words);
    for (const v1::Fault& fault : disturb.faults) {
      if (disturb.heal) {
        if (absl::Status status = stage_->Heal(fault); !status.ok()) return status;
      }
      const bool halts = fault.type() == v1::Fault::STOP || fault.type() == v1::Fault::PAUSE;
      if (const std::optional<std::string> node = NodeOfTarget(fault.target()); node && halts) {
        referee_.SetDown(*node, !disturb.heal);
      }
    }
    referee_.Check();
    return disturb.heal ? absl::OkStatus() : stage_->Inject(disturb.faults);
  }

  absl::Status Take(const Eventually& eventually) {
    const auto holds = [&](const Expectation& each) { return !each.WhyNot(census()); };
    const absl::StatusOr<bool> met =
        Await([&] { return absl::c_all_of(eventually.expectations, holds); }, eventually.within);
    if (!met.ok()) return met.status();
    for (const Expectation& each : eventually.expectations) {
      if (const std::optional<std::string> why_not = each.WhyNot(census())) {
        referee_.Fail(each, "expected that within " + absl::FormatDuration(eventually.within),
                      *why_not);
      }
      referee_.Note("ok: " + each.ToString());
    }
    return absl::OkStatus();
  }

  absl::Status Take(const Always& always) {
    referee_.Hold(always.expectations);
    absl::Status status = Pass(always.span);
    referee_.Release();
    for (const Expectation& each : always.expectations) {
      if (status.ok())
        referee_.Note(
            absl::StrCat("ok, for ", absl::FormatDuration(always.span), ": ", each.ToString()));
    }
    return status;
  }

  std::unique_ptr<Stage> stage_;
  Referee referee_;
  std::string where_;  // Of the step at hand.
};

}  // namespace

absl::StatusOr<Outcome> RunDrill(const Drill& drill, std::unique_ptr<Stage> stage,
                                 Referee::Printer print) {
  return Runner(std::move(stage), std::move(print)).Run(drill);
}

}  // namespace pinnace::drill
