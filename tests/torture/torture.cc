#include "tests/torture/torture.h"

#include <absl/strings/str_format.h>

#include "libs/contracts/numbered_node.h"
#include "libs/object/well_known.h"
#include "libs/views/pod_status.h"
#include "tests/torture/actors.h"
#include "tests/torture/custom_kinds.h"
#include "tests/torture/custom_writes.h"
#include "tests/torture/random_writes.h"
#include "tests/torture/weighted.h"

namespace pinnace::torture {
namespace {

constexpr absl::Duration kFaultPeriod = absl::Seconds(20);
// Convergence can take this long because a Job's back-off reaches ten minutes.
constexpr absl::Duration kTimeToConverge = absl::Hours(1);

constexpr size_t kMaxFaultyClients = 3;

// What one step of the fault period does.
enum class FaultStep {
  kKillApiServer,
  kFailDisk,
  kRestartClient,
  kInjectClientFault,  // While kMaxFaultyClients are faulty, a client is healed instead.
  kHealClient,
  kSupersede,
};
constexpr Weighted<FaultStep> kFaultSteps[] = {
    {.outcome = FaultStep::kKillApiServer, .weight = 1},
    {.outcome = FaultStep::kFailDisk, .weight = 1},
    {.outcome = FaultStep::kRestartClient, .weight = 1},
    {.outcome = FaultStep::kInjectClientFault, .weight = 4},
    {.outcome = FaultStep::kHealClient, .weight = 3},
    {.outcome = FaultStep::kSupersede, .weight = 1},
};

// A fault that lasts until its client is healed.
struct LastingFault {
  enum Type { kKill, kCut, kDelayWatch, kDelayWrites, kDropReplies, kPause, kStop };

  Type type;
  const char* words;  // What the trace prints before the client's name.
};
constexpr LastingFault kLastingFaults[] = {
    {LastingFault::kKill, "kill"},
    {LastingFault::kCut, "cut off"},
    {LastingFault::kDelayWatch, "delay the watch of"},
    {LastingFault::kDelayWrites, "delay the writes of"},
    {LastingFault::kDropReplies, "drop the replies of"},
    {LastingFault::kPause, "pause"},
    {LastingFault::kStop, "stop"},
};

v1::Node SizedNode(int number, const char* cpu, bool ssd) {
  v1::Node node = NumberedNode(number);
  (*node.mutable_status()->mutable_capacity())["cpu"].set_value(cpu);
  if (ssd) (*node.mutable_metadata()->mutable_labels())["disk"] = "ssd";
  return node;
}

class TortureRun {
 public:
  TortureRun(uint64_t seed, bool trace)
      : random_(~seed),
        trace_(trace),
        nodes_(kMinNodes + static_cast<int>(random_.Below(3))),
        loss_(0.01 * static_cast<double>(random_.Below(3))),
        cluster_(std::make_unique<VirtualCluster>(VirtualCluster::Options{
            .nodes = 0, .seed = seed, .loss = loss_, .webhooks = ConversionWebhooks()})),
        invariants_(*cluster_) {
    if (trace) cluster_->Observe(std::bind_front(&TortureRun::TraceChange, this));
    for (int number = 1; number <= nodes_; ++number) {
      AddWatchedNode(*cluster_, SizedNode(number, "2", /*ssd=*/number % 2 == 0), invariants_);
      clients_.push_back(absl::StrCat("node-", number));
    }
    AddUser(*cluster_, "user", invariants_);
    AddOperator(*cluster_, "operator", invariants_);
    AddWatcher(*cluster_, "watcher", invariants_);
  }
  // The cluster is destroyed first, because its agents report to the invariants as they are
  // destroyed.
  ~TortureRun() { cluster_.reset(); }

  Verdict Run() {
    Verdict verdict;
    for (const absl::Time end = cluster_->Now() + kFaultPeriod;
         cluster_->Now() < end && !invariants_.violation(); ++verdict.faults) {
      cluster_->RunFor(absl::Milliseconds(random_.Below(800)));
      AwaitActivity();
      InjectOrHealFault();
    }
    verdict.violation = invariants_.violation() ? invariants_.violation() : HealAndConverge();
    verdict.changes = cluster_->disk().revision();
    return verdict;
  }

 private:
  void Trace(absl::string_view what) const {
    if (trace_) {
      absl::PrintF("%9.4f %s\n", absl::ToDoubleSeconds(cluster_->Now() - VirtualTime::kStart),
                   what);
    }
  }

  void TraceChange(const ObjectPtr& before, const ObjectPtr& after) const {
    const Object& object = after != nullptr ? *after : *before;
    if (&object.kind() == &kinds::kLease || &object.kind() == &kinds::kEvent) return;
    const bool ready = &object.kind() == &kinds::kPod && IsPodReady(object);
    const char* change = "";
    if (before == nullptr) change = " created";
    if (after == nullptr) change = " removed";
    Trace(absl::StrCat("  ", cluster_->disk().revision(), " ", object.kind().name, " ",
                       object.name(), " ", object.node_name(), change,
                       object.terminating() ? " terminating" : "", ready ? " ready" : ""));
  }

  // A fault does most harm a few milliseconds after a pod has been made.
  void AwaitActivity() {
    const size_t pods = cluster_->disk().objects(kinds::kPod).size();
    (void)cluster_->RunUntil([&] { return cluster_->disk().objects(kinds::kPod).size() != pods; },
                             absl::Milliseconds(500));
    cluster_->RunFor(absl::Microseconds(random_.Below(8000)));
  }

  void InjectOrHealFault() {
    const FaultStep step = DrawFrom(kFaultSteps, random_);
    const std::string& client = clients_[random_.Below(clients_.size())];
    if (step == FaultStep::kSupersede) {
      Supersede(random_.Below(2) == 0 ? kControllerManagerName : kSchedulerName);
    } else if (step == FaultStep::kKillApiServer) {
      Trace("kill api-server");
      cluster_->Kill(kApiServerName);
      const uint64_t max_outage_ms = random_.Below(4) == 0 ? 6000 : 100;
      cluster_->RunFor(absl::Milliseconds(random_.Below(max_outage_ms)));
      cluster_->Start(kApiServerName);
    } else if (step == FaultStep::kFailDisk) {
      // Picks a disk fault from kNearlyFull to kLoseReply.
      const auto fault = static_cast<api_server::MemoryJournal::Fault>(1 + random_.Below(4));
      Trace(absl::StrCat("disk fault ", static_cast<int>(fault)));
      cluster_->SetDiskFault(fault);
      cluster_->RunFor(absl::Milliseconds(random_.Below(300)));
      cluster_->SetDiskFault(api_server::MemoryJournal::Fault::kNone);
    } else if (step == FaultStep::kRestartClient) {
      Trace("restart " + client);
      cluster_->Kill(client);
      cluster_->Start(client);
    } else if (step == FaultStep::kInjectClientFault && faulty_.size() < kMaxFaultyClients) {
      InjectFault(client);
    } else if (!faulty_.empty()) {
      const auto chosen =
          std::next(faulty_.begin(), static_cast<int>(random_.Below(faulty_.size())));
      const std::string name = faulty_.extract(chosen).value();
      HealFault(name);
    }
  }

  // Restarts the component while its writes are in flight, so that they arrive after its successor
  // has done the same work. Only the api-server's check of the fence keeps that work from being
  // done twice.
  void Supersede(const std::string& component) {
    if (faulty_.contains(component)) return;
    Trace("supersede " + component);
    constexpr absl::Duration kLateness = absl::Seconds(2);
    cluster_->SetFaults(component, {.write_delay = kLateness, .loss = loss_});
    cluster_->RunFor(kLateness * 0.9 * random_.Fraction());
    cluster_->Kill(component);
    cluster_->SetFaults(component, {.loss = loss_});
    cluster_->Start(component);
  }

  void InjectFault(const std::string& client) {
    faulty_.insert(client);
    const uint64_t max_delay_ms = random_.Below(2) == 0 ? 100 : 7000;
    const absl::Duration delay = absl::Milliseconds(1 + random_.Below(max_delay_ms));
    const LastingFault& fault = kLastingFaults[random_.Below(std::size(kLastingFaults))];
    Trace(absl::StrCat(fault.words, " ", client));
    if (fault.type == LastingFault::kKill) {
      cluster_->Kill(client);
      return;
    }
    if (fault.type == LastingFault::kPause || fault.type == LastingFault::kStop) {
      const v1::Fault::Type type =
          fault.type == LastingFault::kPause ? v1::Fault::PAUSE : v1::Fault::STOP;
      cluster_->Inject(MakeFault(TargetOf(client), type)).IgnoreError();
      return;
    }
    const absl::Duration none = absl::ZeroDuration();
    cluster_->SetFaults(client,
                        {.cut = fault.type == LastingFault::kCut,
                         .watch_delay = fault.type == LastingFault::kDelayWatch ? delay : none,
                         .write_delay = fault.type == LastingFault::kDelayWrites ? delay : none,
                         .drop_write_replies = fault.type == LastingFault::kDropReplies,
                         .loss = loss_});
  }

  static std::string TargetOf(const std::string& client) {
    return absl::StartsWith(client, "node-") ? NodeTarget(client) : client;
  }

  void HealFault(const std::string& client) {
    Trace("heal " + client);
    cluster_->Heal(TargetOf(client)).IgnoreError();
    cluster_->SetFaults(client, {.loss = loss_});
    cluster_->Start(client);
  }

  std::optional<std::string> HealAndConverge() {
    Trace("heal all");
    for (const std::string& client : clients_) {
      cluster_->SetFaults(client, {});
      cluster_->Start(client);
    }
    cluster_->Kill("user");
    cluster_->Kill("operator");
    while (!cluster_->Heal(kAllTargets).ok()) cluster_->RunFor(absl::Milliseconds(100));
    AddWatchedNode(*cluster_, SizedNode(nodes_ + 1, "1000", /*ssd=*/true), invariants_);
    // Wait for the delayed writes to arrive. No delay is longer than 7 s.
    cluster_->RunFor(absl::Seconds(8));
    for (const absl::Time end = cluster_->Now() + kTimeToConverge; !invariants_.violation();
         cluster_->RunFor(absl::Seconds(2))) {
      for (Write& write : TidyingWrites(cluster_->disk())) cluster_->Commit(std::move(write));
      const std::optional<std::string> rest = invariants_.Unconverged();
      if (!rest) break;
      if (cluster_->Now() > end) return "everything converges: " + *rest;
    }
    return invariants_.violation();
  }

  Random random_;
  const bool trace_;
  const int nodes_;
  const double loss_;
  std::unique_ptr<VirtualCluster> cluster_;
  Invariants invariants_;
  // The controller-manager and the scheduler are listed twice, so that faults hit them more often.
  std::vector<std::string> clients_ = {kControllerManagerName,
                                       kControllerManagerName,
                                       kSchedulerName,
                                       kSchedulerName,
                                       "user",
                                       "operator",
                                       "watcher"};
  std::set<std::string> faulty_;
};

}  // namespace

Verdict Torture(uint64_t seed, bool trace) { return TortureRun(seed, trace).Run(); }

}  // namespace pinnace::torture
