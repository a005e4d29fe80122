#include "services/kubelet-agent/faults/fault_applier.h"

#include <functional>
#include <utility>

#include "libs/base/files.h"
#include "libs/base/subprocess.h"
#include "services/kubelet-agent/network/partition_rules.h"
#include "services/kubelet-agent/network/peer_routes.h"
#include "services/kubelet-agent/network/service_rules.h"

namespace pinnace::kubelet_agent {
namespace {

using FaultStep = absl::AnyInvocable<void(OnApplied)>;

// Runs `first` and then `second`, even if `first` fails. `done` gets the first error.
void TakeBoth(FaultStep first, FaultStep second, OnApplied done) {
  first([second = std::move(second), done = std::move(done)](absl::Status outcome) mutable {
    auto after_second = [outcome = std::move(outcome),
                         done = std::move(done)](const absl::Status& second_outcome) mutable {
      outcome.Update(second_outcome);
      done(outcome);
    };
    second(std::move(after_second));
  });
}

}  // namespace

FaultApplier::FaultApplier(EventLoop& loop, Cri& cri, CriRuntime& runtime, Options options)
    : loop_(loop),
      runtime_(runtime),
      options_(std::move(options)),
      cgroups_("/sys/fs/cgroup"),
      halter_(loop.environment(), cri, cgroups_, [&runtime] { return runtime.StartingPods(); }) {
  runtime.Suspend();
}

// The network is cut first and restored last. So no packet slips out as one fault replaces another,
// and the peers of a stopped node hear nothing, not even that its connections have closed.
void FaultApplier::Apply(v1::Fault::Type fault, OnApplied done) {
  const bool cut = fault == v1::Fault::PARTITION || fault == v1::Fault::STOP;
  FaultStep network = std::bind_front(&FaultApplier::SetCut, this, cut);
  FaultStep containers = std::bind_front(&FaultApplier::SetContainers, this, fault);
  if (cut) {
    TakeBoth(std::move(network), std::move(containers), std::move(done));
  } else {
    TakeBoth(std::move(containers), std::move(network), std::move(done));
  }
}

void FaultApplier::SetCut(bool cut, OnApplied done) {
  if (!cut && known_to_be_uncut_) {
    done(absl::OkStatus());
    return;
  }
  known_to_be_uncut_ = false;
  std::string script = kRemovePartitionRules;
  if (cut) {
    // The kernel's routes name the peers even to an agent that has never reached the api-server.
    const absl::StatusOr<std::string> routes = ReadFile(kRouteTablePath);
    if (!routes.ok()) {
      done(routes.status());
      return;
    }
    script = RenderPartitionRules(options_.own_pods, PeersIn(*routes), options_.control_ports);
  }
  auto on_exit = [this, cut,
                  done = std::move(done)](const absl::StatusOr<std::string>& output) mutable {
    known_to_be_uncut_ = !cut && output.ok();
    done(ExplainLoadFailure(output.status()));
  };
  nft_ = RunProgram(loop_, {"nft", "-f", "-"}, std::move(script), std::move(on_exit));
}

void FaultApplier::SetContainers(v1::Fault::Type fault, OnApplied done) {
  if (!Halts(fault)) {
    done(LetContainersRun());
    return;
  }
  known_to_run_ = false;
  has_halted_ = true;
  runtime_.Suspend();
  halter_.Begin(fault == v1::Fault::STOP ? Halt::kKill : Halt::kFreeze, std::move(done));
}

absl::Status FaultApplier::LetContainersRun() {
  if (known_to_run_) return absl::OkStatus();
  absl::Status thawed = cgroups_.ThawAll();
  known_to_run_ = thawed.ok();
  // A node that has never had a fault must run its pods even if it cannot use the freezer.
  if (thawed.ok() || !has_halted_) runtime_.Resume();
  return thawed;
}

}  // namespace pinnace::kubelet_agent
