#include "tools/drill/runner.h"

#include <utility>
#include <variant>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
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

// How long a node may take to report a crash that a step has ordered.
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
  // The cluster is destroyed first, as it may call the monitor until then.
  ~Runner() { cluster_.reset(); }

  absl::StatusOr<Outcome> Run() {
    absl::Status status = AwaitNodes(drill_, monitor_);
    if (status.ok()) status = ApplyManifests(drill_.manifests).status();
    if (status.ok()) status = AwaitWorkloads(drill_, monitor_);
    if (!status.ok()) return status;
    monitor_.StartClock();
    monitor_.PushInvariants(drill_.always);
    for (size_t i = 0; i < drill_.steps.size() && status.ok(); ++i) {
      status = TakeStep(drill_.steps[i], absl::MakeConstSpan(drill_.steps).subspan(i + 1));
    }
    if (status.ok()) status = checker_.Finish();
    if (!status.ok()) return status;
    return monitor_.Finish();
  }

 private:
  const inspect::WorkloadIndex& index() const { return monitor_.state().index(); }

  absl::Status TakeStep(const Step& step, absl::Span<const Step> later) {
    where_ = step.where;
    later_ = later;
    absl::Status status = monitor_.RunFor(step.at - monitor_.elapsed());
    if (!status.ok() || monitor_.has_failed()) return status;
    if (ChangesCluster(step)) checker_.BeforeChange(later);
    status = std::visit([this](const auto& action) { return Take(action); }, step.action);
    if (ChangesCluster(step)) checker_.AfterChange();
    monitor_.Check();
    return status;
  }

  // Returns the status. An error's message is prefixed with the current step's place in the file.
  absl::Status WithStepLocation(const absl::Status& status) const {
    if (status.ok()) return status;
    return {status.code(), absl::StrCat(where_, ": ", status.message())};
  }

  // Returns the error for a step that has no effect. Such a drill does not test what its author
  // thinks.
  absl::Status DidNothing(absl::string_view why) const {
    return WithStepLocation(
        absl::FailedPreconditionError(absl::StrCat("this step did nothing, as ", why)));
  }

  // Applies the manifests, and returns whether that changed anything.
  absl::StatusOr<bool> ApplyManifests(const std::vector<inspect::NamedManifest>& manifests) {
    if (manifests.empty()) return false;
    const absl::StatusOr<std::vector<WriteResult>> results = inspect::ApplyInOrder(
        manifests, [this](WriteBatch batch) { return cluster_->Commit(std::move(batch)); });
    if (!results.ok()) return results.status();
    if (absl::Status status = JoinErrors(inspect::Refusals(manifests, *results)); !status.ok()) {
      return status;
    }
    return ChangedAnything(*results);
  }

  // Commits a step's writes. The drill's file has been checked, so a refusal means that the cluster
  // is not as the drill supposes, and fails the drill. `if_no_effect` is the explanation to give if
  // the writes change nothing.
  absl::Status Commit(std::vector<Write> writes, absl::string_view if_no_effect) {
    const absl::StatusOr<std::vector<WriteResult>> results =
        cluster_->Commit({.writes = std::move(writes)});
    if (!results.ok()) return WithStepLocation(results.status());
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
    monitor_.Log("wait " + absl::FormatDuration(wait.span));
    return monitor_.RunFor(wait.span);
  }

  absl::Status Take(const Apply& apply) {
    monitor_.Log("apply " + apply.path);
    const absl::StatusOr<bool> changed = ApplyManifests(apply.manifests);
    if (!changed.ok()) return WithStepLocation(changed.status());
    return *changed ? absl::OkStatus() : DidNothing("the objects are like that already");
  }

  absl::Status Take(const Restart& restart) {
    monitor_.Log("restart " + restart.workload.ToString());
    const ObjectPtr& workload = index().Find(restart.workload);
    const bool is_deployment = workload != nullptr && &workload->kind() == &kinds::kDeployment;
    if (is_deployment && workload->As<v1::Deployment>().spec().paused()) {
      return DidNothing("its rollouts are paused");
    }
    const std::string patch = absl::StrFormat(
        R"({"spec":{"template":{"metadata":{"annotations":{"kubectl.kubernetes.io/restartedAt":"%s"}}}}})",
        absl::FormatTime(cluster_->Now(), absl::UTCTimeZone()));
    return Commit({{restart.workload.kind, restart.workload.key, Write::Patch{.json = patch}}},
                  "it has just been restarted");
  }

  absl::Status Take(const Scale& scale) {
    monitor_.Log(absl::StrCat("scale ", scale.workload.ToString(), " to ", scale.replicas));
    return Commit({{.kind = scale.workload.kind,
                    .key = scale.workload.key,
                    .action = Write::Scale{scale.replicas},
                    .version = scale.version}},
                  "it has that many replicas already");
  }

  absl::Status Take(const Delete& deletion) {
    const Subject& subject = deletion.subject;
    monitor_.Log("delete " + subject.ToString());
    // Delete in the background as kubectl does, whatever the kind's own default is.
    const Write::Delete options{.propagation = Propagation::kBackground};
    constexpr char kIfNoEffect[] = "it is being deleted already";
    if (!subject.selector) {
      return Commit({{subject.ref.kind, subject.ref.key, options}}, kIfNoEffect);
    }
    std::vector<Write> writes;
    for (const ObjectPtr& pod : subject.Pods(index())) {
      if (std::ssize(writes) == deletion.count) break;
      if (!pod->terminating()) writes.push_back(Write::ToDelete(*pod));
    }
    if (std::ssize(writes) < deletion.count.value_or(1)) {
      FailStep(absl::StrCat("the selector matches too few pods to delete: ", writes.size()));
      return absl::OkStatus();
    }
    return Commit(std::move(writes), kIfNoEffect);
  }

  // Returns why the pod's node could not carry out an order to crash the pod, if it could not.
  std::optional<std::string> WhyCannotCrash(const Object& pod) const {
    const ClusterState& state = monitor_.state();
    if (const v1::Fault* silence = state.SilenceOfNode(pod.node_name())) {
      return Describe(*silence) + " and takes no orders";
    }
    if (state.IsStale(pod)) {
      return inspect::RefTo(pod).ToString() + " has not restarted since its node was stopped";
    }
    return std::nullopt;
  }

  // Waits until the container has crashed in each of the pods.
  absl::Status AwaitCrashes(const std::vector<ObjectPtr>& pods, const std::string& container) {
    const auto has_crashed = [&](const ObjectPtr& before) {
      const ObjectPtr& pod = index().Find(inspect::RefTo(*before));
      if (pod == nullptr || pod->uid() != before->uid()) return true;
      if (inspect::TotalRestartsOf(*pod) > inspect::TotalRestartsOf(*before)) return true;
      const bool is_running = WriteToCrash(*pod, container).ok();
      return !is_running;
    };
    const absl::StatusOr<bool> crashed =
        monitor_.Await([&] { return absl::c_all_of(pods, has_crashed); }, kTimeToCrash);
    if (!crashed.ok() || *crashed) return crashed.status();
    return DidNothing("no node reported the crash within " + absl::FormatDuration(kTimeToCrash));
  }

  absl::Status Take(const Crash& crash) {
    monitor_.Log("crash " + crash.subject.ToString());

    std::vector<ObjectPtr> pods;
    std::vector<Write> writes;
    std::string obstacle;
    for (const ObjectPtr& pod : crash.subject.Pods(index())) {
      if (std::ssize(writes) == crash.count) break;
      absl::StatusOr<Write> write = WriteToCrash(*pod, crash.container);
      if (!write.ok() || pod->terminating()) continue;
      if (std::optional<std::string> why = WhyCannotCrash(*pod)) {
        obstacle = *std::move(why);
        continue;
      }
      pods.push_back(pod);
      writes.push_back(*std::move(write));
    }
    if (std::ssize(writes) < crash.count) {
      if (!obstacle.empty()) return DidNothing(obstacle);
      FailStep(absl::StrCat("too few pods are running the container to crash: ", writes.size()));
      return absl::OkStatus();
    }
    absl::Status status = Commit(std::move(writes), "that crash has been ordered already");
    if (!status.ok()) return status;
    return AwaitCrashes(pods, crash.container);
  }

  std::ptrdiff_t CountCordoned(const std::vector<std::string>& nodes) const {
    return absl::c_count_if(nodes, [&](const std::string& name) {
      const ObjectPtr& node = index().Find({&kinds::kNode, {.name = name}});
      return node != nullptr && node->As<v1::Node>().spec().unschedulable();
    });
  }

  absl::Status Take(const Drain& drain) {
    monitor_.Log("drain " + drain.target);
    const auto is_to_be_evicted = [&](const auto& entry) {
      const Object& pod = *entry.second;
      return absl::c_linear_search(drain.nodes, pod.node_name()) &&
             !inspect::IsDaemonOrMirrorPod(pod);
    };
    if (CountCordoned(drain.nodes) == std::ssize(drain.nodes) &&
        absl::c_none_of(index().objects().Of(kinds::kPod), is_to_be_evicted)) {
      return DidNothing(drain.target + " is drained already");
    }
    const auto undrained = inspect::DrainNodes(*cluster_, index(), drain.nodes, drain.within);
    if (!undrained.ok() || undrained->empty()) return WithStepLocation(undrained.status());
    Table table;
    for (const auto& [pod, why] : *undrained) table.Add({pod.name, why});
    FailStep(
        absl::StrCat(drain.target, " is not drained after ", absl::FormatDuration(drain.within)),
        table.Take("  "));
    return absl::OkStatus();
  }

  absl::Status Take(const Uncordon& uncordon) {
    monitor_.Log("uncordon " + uncordon.target);
    if (CountCordoned(uncordon.nodes) == 0) return DidNothing(uncordon.target + " is not cordoned");
    return WithStepLocation(inspect::SetCordoned(*cluster_, uncordon.nodes, /*cordoned=*/false));
  }

  // Returns the result of beginning or ending a fault, prefixed as by WithStepLocation(). If the
  // fault needed an api-server that is down, the error says so.
  absl::Status WithFaultAdvice(const absl::Status& status) const {
    const bool outage = monitor_.state().SilenceOfTarget(kApiServerName) != nullptr;
    if (!outage || !absl::IsUnavailable(status)) return WithStepLocation(status);
    return WithStepLocation(absl::FailedPreconditionError(
        "the api-server plays the faults of a node that shares its agent; start it first"));
  }

  absl::Status Take(const InjectFaults& inject) {
    monitor_.Log(inject.description);
    for (const v1::Fault& fault : inject.faults) monitor_.OnFault(fault);
    monitor_.Check();
    return WithFaultAdvice(cluster_->Inject(inject.faults));
  }

  absl::Status Take(const HealFaults& heal) {
    monitor_.Log(heal.description);
    for (const v1::Fault& fault : heal.faults) {
      monitor_.OnHeal(fault);
      if (absl::Status status = cluster_->Heal(fault); !status.ok()) return WithFaultAdvice(status);
    }
    return checker_.RecheckUnobserved();
  }

  absl::Status Take(const Eventually& eventually) { return checker_.Run(eventually, later_); }
  absl::Status Take(const Always& always) { return checker_.Run(always); }

  const Drill& drill_;
  std::unique_ptr<TargetCluster> cluster_;
  Monitor monitor_;
  ExpectationChecker checker_{drill_, monitor_};
  std::string where_;             // The current step's place in the file.
  absl::Span<const Step> later_;  // The steps after the current one.
};

}  // namespace

absl::StatusOr<Outcome> RunDrill(const Drill& drill, std::unique_ptr<TargetCluster> cluster,
                                 Monitor::LineHandler on_line) {
  return Runner(drill, std::move(cluster), std::move(on_line)).Run();
}

}  // namespace pinnace::drill
