#include "services/kubelet-agent/faults/fault_enactor.h"

#include <functional>
#include <utility>

#include "libs/base/files.h"
#include "libs/base/subprocess.h"
#include "services/kubelet-agent/network/partition_rules.h"
#include "services/kubelet-agent/network/peer_routes.h"
#include "services/kubelet-agent/network/service_rules.h"

namespace pinnace {
namespace {

using EnactmentStep = absl::AnyInvocable<void(OnApplied)>;

// Takes the second step even if the first fails.
void TakeBoth(EnactmentStep first, EnactmentStep second, OnApplied done) {
  first([second = std::move(second), done = std::move(done)](absl::Status outcome) mutable {
    second(
        [outcome = std::move(outcome), done = std::move(done)](const absl::Status& next) mutable {
          outcome.Update(next);
          done(outcome);
        });
  });
}

TaskGoal GoalOf(v1::Fault::Type fault) {
  if (fault == v1::Fault::STOP) return TaskGoal::kKilled;
  return fault == v1::Fault::PAUSE ? TaskGoal::kFrozen : TaskGoal::kRunning;
}

}  // namespace

FaultEnactor::FaultEnactor(EventLoop& loop, Cri& cri, CriRuntime& runtime, Options options)
    : loop_(loop),
      runtime_(runtime),
      options_(std::move(options)),
      containerd_(loop, options_.cri_socket),
      tasks_(loop.environment(), cri, containerd_, [&runtime] { return runtime.IsMaking(); }) {
  runtime.Hold();
}

// A cut comes first and a mend last. So no packet slips out as one fault replaces another, and the
// peers of a stopped node hear nothing, not even that its connections have closed.
void FaultEnactor::Enact(v1::Fault::Type fault, OnApplied done) {
  const bool cut = fault == v1::Fault::PARTITION || fault == v1::Fault::STOP;
  EnactmentStep network = std::bind_front(&FaultEnactor::SetCut, this, cut);
  EnactmentStep tasks = std::bind_front(&FaultEnactor::SetTasks, this, GoalOf(fault));
  if (cut) return TakeBoth(std::move(network), std::move(tasks), std::move(done));
  TakeBoth(std::move(tasks), std::move(network), std::move(done));
}

void FaultEnactor::SetCut(bool cut, OnApplied done) {
  if (!cut && known_to_be_whole_) return done(absl::OkStatus());
  known_to_be_whole_ = false;
  std::string script = kRemovePartitionRules;
  if (cut) {
    // The kernel's routes name the peers even to an agent that has never reached the api-server.
    const absl::StatusOr<std::string> routes = ReadFile(kRouteTablePath);
    if (!routes.ok()) return done(routes.status());
    script = RenderPartitionRules(options_.own_pods, PeersIn(*routes), options_.control_ports);
  }
  auto on_exit = [this, cut,
                  done = std::move(done)](const absl::StatusOr<std::string>& output) mutable {
    known_to_be_whole_ = !cut && output.ok();
    done(ExplainLoadFailure(output.status()));
  };
  nft_ = RunProgram(loop_, {"nft", "-f", "-"}, std::move(script), std::move(on_exit));
}

void FaultEnactor::SetTasks(TaskGoal goal, OnApplied done) {
  if (goal != TaskGoal::kRunning) {
    known_to_run_ = false;
    has_halted_ = true;
    runtime_.Hold();
    return tasks_.Reach(goal, std::move(done));
  }
  if (known_to_run_) return done(absl::OkStatus());
  tasks_.Reach(goal, [this, done = std::move(done)](const absl::Status& outcome) mutable {
    known_to_run_ = outcome.ok();
    // A node that has never had a fault must not depend on containerd's task service.
    if (outcome.ok() || !has_halted_) runtime_.Release();
    done(outcome);
  });
}

}  // namespace pinnace
