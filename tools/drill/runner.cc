#include "tools/drill/runner.h"

#include <absl/strings/str_format.h>

#include "libs/faults/crash.h"
#include "libs/object/errors.h"
#include "libs/object/well_known.h"
#include "libs/text/table.h"
#include "pinnace/v1/deployment.pb.h"
#include "pinnace/v1/node.pb.h"
#include "tools/drill/expectation_checker.h"
#include "tools/drill/set_up.h"
#include "tools/inspect/apply/applying.h"
#include "tools/inspect/drain.h"
#include "tools/inspect/pod_state.h"

namespace pinnace::drill {
namespace {

constexpr absl::Duration kTimeToCrash = absl::Seconds(10);

bool ChangedAnything(const std::vector<WriteResult>& results) {
  return absl::c_any_of(results, [](const WriteResult& result) {
    return result.effect != WriteResult::Effect::kNone;
  });
}

class Runner {
 public:
  Runner(const Drill& drill, std::unique_ptr<TargetCluster> cluster, Monitor::LineHandler on_line)
      : drill_(drill), cluster_(std::move(cluster)), monitor_(*cluster_, std::move(on_line)) {}
  // The cluster goes first, as it may call the monitor until then.
  ~Runner() { cluster_.reset(); }

  absl::StatusOr<Outcome> Run() {
    absl::Status status = AwaitNodes(drill_, monitor_);
    if (status.ok()) status = ApplyManifests(drill_.manifests).status();
    if (status.ok()) status = AwaitWorkloads(drill_, monitor_);
    if (!status.ok()) return status;
    monitor_.StartClock();
    monitor_.Hold(drill_.always);
    for (size_t i = 0; i < drill_.steps.size() && status.ok(); ++i) {
      status = TakeStep(drill_.steps[i], absl::MakeConstSpan(drill_.steps).subspan(i + 1));
    }
    if (status.ok()) status = checker_.Conclude();
    if (!status.ok()) return status;
    return monitor_.Finish();
  }

 private:
  const inspect::WorkloadIndex& index() const { return monitor_.state().index(); }

  absl::Status TakeStep(const Step& step, absl::Span<const Step> later) {
    where_ = step.where;
    later_ = later;
    absl::Status status = monitor_.Pass(step.at - monitor_.elapsed());
    if (!status.ok() || monitor_.has_failed()) return status;
    if (ChangesCluster(step)) checker_.BeforeChange(later);
    status = std::visit([this](const auto& action) { return Take(action); }, step.action);
    if (ChangesCluster(step)) checker_.AfterChange();
    monitor_.Check();
    return status;
  }

  // Names the step at hand in an error.
  absl::Status AtStep(const absl::Status& status) const {
    if (status.ok()) return status;
    return {status.code(), absl::StrCat(where_, ": ", status.message())};
  }

  // A story with a step that has no effect does not test what its author thinks.
  absl::Status DidNothing(absl::string_view why) const {
    return AtStep(absl::FailedPreconditionError(absl::StrCat("this step did nothing, as ", why)));
  }

  // Whether they changed anything.
  absl::StatusOr<bool> ApplyManifests(const std::vector<inspect::NamedManifest>& manifests) {
    if (manifests.empty()) return false;
    const absl::StatusOr<std::vector<WriteResult>> results =
        cluster_->Commit(inspect::ToApply(manifests, /*dry_run=*/false));
    if (!results.ok()) return results.status();
    if (absl::Status status = JoinErrors(inspect::Refusals(manifests, *results)); !status.ok()) {
      return status;
    }
    return ChangedAnything(*results);
  }

  // The file has been checked, so a refusal means that the cluster is not as the story supposes.
  // `if_no_effect` says what it means if the writes change nothing.
  absl::Status Commit(std::vector<Write> writes, absl::string_view if_no_effect) {
    const absl::StatusOr<std::vector<WriteResult>> results =
        cluster_->Commit({.writes = std::move(writes)});
    if (!results.ok()) return AtStep(results.status());
    for (const WriteResult& result : *results) {
      if (!result.status.ok()) FailStep(result.status.message());
    }
    if (monitor_.has_failed() || ChangedAnything(*results)) return absl::OkStatus();
    return DidNothing(if_no_effect);
  }

  void FailStep(absl::string_view why, std::string details = {}) {
    monitor_.Fail({absl::StrCat(where_, ": ", why), std::move(details)});
  }

  absl::Status Take(const Wait& wait) {
    monitor_.Note("wait " + absl::FormatDuration(wait.span));
    return monitor_.Pass(wait.span);
  }

  absl::Status Take(const Apply& apply) {
    monitor_.Note("apply " + apply.path);
    const absl::StatusOr<bool> changed = ApplyManifests(apply.manifests);
    if (!changed.ok()) return AtStep(changed.status());
    return *changed ? absl::OkStatus() : DidNothing("the objects are like that already");
  }

  absl::Status Take(const Restart& restart) {
    monitor_.Note("restart " + restart.workload.ToString());
    const ObjectPtr& workload = index().Find(restart.workload);
    if (workload != nullptr && &workload->kind() == &kinds::kDeployment &&
        workload->As<v1::Deployment>().spec().paused()) {
      return DidNothing("its rollouts are paused");
    }
    const std::string patch = absl::StrFormat(
        R"({"spec":{"template":{"metadata":{"annotations":{"kubectl.kubernetes.io/restartedAt":"%s"}}}}})",
        absl::FormatTime(cluster_->Now(), absl::UTCTimeZone()));
    return Commit({{restart.workload.kind, restart.workload.key, Write::Patch{.json = patch}}},
                  "it has just been restarted");
  }

  absl::Status Take(const Scale& scale) {
    monitor_.Note(absl::StrCat("scale ", scale.workload.ToString(), " to ", scale.replicas));
    return Commit({{scale.workload.kind, scale.workload.key, Write::Scale{scale.replicas}}},
                  "it has that many replicas already");
  }

  absl::Status Take(const Delete& deletion) {
    const Subject& subject = deletion.subject;
    monitor_.Note("delete " + subject.ToString());
    // As kubectl does, and whatever the kind's own default is.
    const Write::Delete options{.propagation = Propagation::kBackground};
    constexpr char kIfNoEffect[] = "it is being deleted already";
    if (!subject.selector) {
      return Commit({{subject.ref.kind, subject.ref.key, options}}, kIfNoEffect);
    }
    std::vector<Write> writes;
    for (const ObjectPtr& pod : subject.Pods(index())) {
      if (!pod->terminating() && std::ssize(writes) != deletion.count) {
        writes.push_back(Write::ToDelete(*pod));
      }
    }
    if (std::ssize(writes) < deletion.count.value_or(1)) {
      FailStep(absl::StrCat("the selector matches too few pods to delete: ", writes.size()));
      return absl::OkStatus();
    }
    return Commit(std::move(writes), kIfNoEffect);
  }

  absl::Status Take(const Crash& crash) {
    monitor_.Note("crash " + crash.subject.ToString());
    const ClusterState& state = monitor_.state();
    std::vector<ObjectPtr> victims;
    std::vector<Write> writes;
    std::string obstacle;
    for (const ObjectPtr& pod : crash.subject.Pods(index())) {
      if (std::ssize(writes) == crash.count) break;
      absl::StatusOr<Write> write = WriteToCrash(*pod, crash.container);
      if (!write.ok() || pod->terminating()) continue;
      if (const v1::Fault* silence = state.SilenceOfNode(pod->node_name())) {
        obstacle = Describe(*silence) + " and takes no orders";
        continue;
      }
      if (state.IsStale(*pod)) {
        obstacle =
            inspect::RefTo(*pod).ToString() + " has not restarted since its node was stopped";
        continue;
      }
      victims.push_back(pod);
      writes.push_back(*std::move(write));
    }
    if (std::ssize(writes) < crash.count) {
      if (!obstacle.empty()) return DidNothing(obstacle);
      FailStep(absl::StrCat("too few pods are running the container to crash: ", writes.size()));
      return absl::OkStatus();
    }
    absl::Status status = Commit(std::move(writes), "that crash has been ordered already");
    if (!status.ok()) return status;
    const auto has_crashed = [&](const ObjectPtr& victim) {
      const ObjectPtr& pod = index().Find(inspect::RefTo(*victim));
      return pod == nullptr || pod->uid() != victim->uid() ||
             inspect::TotalRestartsOf(*pod) > inspect::TotalRestartsOf(*victim) ||
             !WriteToCrash(*pod, crash.container).ok();
    };
    const absl::StatusOr<bool> crashed =
        monitor_.Await([&] { return absl::c_all_of(victims, has_crashed); }, kTimeToCrash);
    if (!crashed.ok() || *crashed) return crashed.status();
    return DidNothing("no node reported the crash within " + absl::FormatDuration(kTimeToCrash));
  }

  std::ptrdiff_t CountCordoned(const std::vector<std::string>& nodes) const {
    return absl::c_count_if(nodes, [&](const std::string& name) {
      const ObjectPtr& node = index().Find({&kinds::kNode, {.name = name}});
      return node != nullptr && node->As<v1::Node>().spec().unschedulable();
    });
  }

  absl::Status Take(const Drain& drain) {
    monitor_.Note("drain " + drain.target);
    const auto is_to_go = [&](const auto& entry) {
      const Object& pod = *entry.second;
      return absl::c_linear_search(drain.nodes, pod.node_name()) &&
             !inspect::IsDaemonOrMirrorPod(pod);
    };
    if (CountCordoned(drain.nodes) == std::ssize(drain.nodes) &&
        absl::c_none_of(index().objects().Of(kinds::kPod), is_to_go)) {
      return DidNothing(drain.target + " is drained already");
    }
    const auto held = inspect::DrainNodes(*cluster_, index(), drain.nodes, drain.within);
    if (!held.ok() || held->empty()) return AtStep(held.status());
    Table table;
    for (const auto& [pod, why] : *held) table.Add({pod.name, why});
    FailStep(
        absl::StrCat(drain.target, " is not drained after ", absl::FormatDuration(drain.within)),
        table.Take("  "));
    return absl::OkStatus();
  }

  absl::Status Take(const Uncordon& uncordon) {
    monitor_.Note("uncordon " + uncordon.target);
    if (CountCordoned(uncordon.nodes) == 0) return DidNothing(uncordon.target + " is not cordoned");
    return AtStep(inspect::SetCordoned(*cluster_, uncordon.nodes, false));
  }

  absl::Status AtFault(const absl::Status& status) const {
    const bool outage = monitor_.state().SilenceOfTarget(kApiServerName) != nullptr;
    if (!outage || !absl::IsUnavailable(status)) return AtStep(status);
    return AtStep(absl::FailedPreconditionError(
        "the api-server plays the faults of a node that shares its agent; start it first"));
  }

  absl::Status Take(const Disturb& disturb) {
    monitor_.Note(disturb.words);
    if (!disturb.heal) {
      for (const v1::Fault& fault : disturb.faults) monitor_.OnFault(fault);
      monitor_.Check();
      return AtFault(cluster_->Inject(disturb.faults));
    }
    for (const v1::Fault& fault : disturb.faults) {
      monitor_.OnHeal(fault);
      if (absl::Status status = cluster_->Heal(fault); !status.ok()) return AtFault(status);
    }
    return checker_.CatchUp();
  }

  absl::Status Take(const Eventually& eventually) { return checker_.Take(eventually, later_); }
  absl::Status Take(const Always& always) { return checker_.Take(always); }

  const Drill& drill_;
  std::unique_ptr<TargetCluster> cluster_;
  Monitor monitor_;
  ExpectationChecker checker_{drill_, monitor_};
  std::string where_;             // Of the step at hand.
  absl::Span<const Step> later_;  // The steps after it.
};

}  // namespace

absl::StatusOr<Outcome> RunDrill(const Drill& drill, std::unique_ptr<TargetCluster> cluster,
                                 Monitor::LineHandler on_line) {
  return Runner(drill, std::move(cluster), std::move(on_line)).Run();
}

}  // namespace pinnace::drill
