#include "services/api-server/registry/faults/fault_gate.h"

#include <absl/algorithm/container.h>

#include "libs/object/well_known.h"

namespace pinnace::api_server {
namespace {

// Past this many batches, those of a paused caller are lost, as in a full buffer.
constexpr size_t kMostHeld = 1000;

const v1::Fault* FindFault(const FaultTable& faults, const std::string& target) {
  const auto found = faults.find(target);
  return found == faults.end() ? nullptr : &found->second;
}

bool CutsOff(const v1::Fault* fault) { return fault != nullptr && pinnace::CutsOff(fault->type()); }

// Empty for an agent of several nodes.
std::string FaultTargetOf(const Identity& caller) {
  switch (caller.role) {
    case Identity::Role::kAdmin:
      return kClientTarget;
    case Identity::Role::kControllerManager:
      return kControllerManagerName;
    case Identity::Role::kScheduler:
      return kSchedulerName;
    default:
      return caller.nodes.size() == 1 ? NodeTarget(caller.nodes[0]) : "";
  }
}

}  // namespace

class FaultGate::Stream final : public WatchStream {
 public:
  Stream(FaultGate& gate, Identity caller, WatchHandler handler)
      : gate_(&gate),
        id_(++gate.last_id_),
        caller_(std::move(caller)),
        handler_(std::make_shared<WatchHandler>(std::move(handler))) {
    gate.streams_[id_] = this;
  }
  ~Stream() override {
    if (gate_ != nullptr) gate_->streams_.erase(id_);
  }

  const Identity& caller() const { return caller_; }

  void Open(absl::FunctionRef<std::unique_ptr<WatchStream>(WatchHandler)> open) {
    inner_ = open({.on_batch = [this](WatchBatch batch) { OnBatch(std::move(batch)); },
                   .on_end = [this](absl::Status why) { End(std::move(why)); }});
  }

  void Next() override {
    if (inner_ != nullptr) inner_->Next();
  }

  void End(absl::Status why) {
    if (std::exchange(ended_, true)) return;
    inner_.reset();
    delivery_ = gate_->executor_.RunAfter(
        {}, [handler = handler_, why = std::move(why)] { handler->on_end(why); });
  }

  void OnGateGone() {
    gate_ = nullptr;
    delivery_.Cancel();
  }

 private:
  // The next batch comes only after this one has been taken, so a delay keeps them in order.
  void OnBatch(WatchBatch batch) {
    auto deliver = [handler = handler_, batch = std::move(batch)]() mutable {
      handler->on_batch(std::move(batch));
    };
    const v1::Fault* fault = gate_->FaultOf(caller_);
    if (fault == nullptr || fault->type() != v1::Fault::DELAY) return deliver();
    delivery_ = gate_->executor_.RunAfter(DelayOf(*fault), std::move(deliver));
  }

  FaultGate* gate_;
  const uint64_t id_;
  const Identity caller_;
  const std::shared_ptr<WatchHandler> handler_;  // Shared, as it may destroy this.
  std::unique_ptr<WatchStream> inner_;
  Timer delivery_;
  bool ended_ = false;
};

FaultGate::FaultGate(Executor& executor, Committer commit, NodeFinder node_of)
    : executor_(executor), commit_(std::move(commit)), node_of_(std::move(node_of)) {}

FaultGate::~FaultGate() {
  for (const auto& [id, stream] : streams_) stream->OnGateGone();
}

const v1::Fault* FaultGate::FaultOf(const Identity& caller) const {
  using Role = Identity::Role;
  if (faults_.empty() || caller.role == Role::kAnonymous || caller.role == Role::kApiServer) {
    return nullptr;
  }
  const v1::Fault* own = FindFault(faults_, FaultTargetOf(caller));
  const v1::Fault* servers = FindFault(faults_, kApiServerName);
  if (servers == nullptr || CutsOff(own)) return own;
  if (Halts(servers->type())) return servers;
  if (caller.role == Role::kAdmin) return own;
  return own == nullptr || CutsOff(servers) ? servers : own;
}

void FaultGate::SetFaults(FaultTable faults) {
  const FaultTable before = std::exchange(faults_, std::move(faults));
  const auto is_healed = [&](const std::string& node) {
    return before.contains(NodeTarget(node)) && !faults_.contains(NodeTarget(node));
  };
  for (const auto& [id, stream] : streams_) {
    const Identity& caller = stream->caller();
    if (absl::Status refusal = CheckRead(caller); !refusal.ok()) {
      stream->End(std::move(refusal));
    } else if (caller.nodes.size() > 1 && absl::c_any_of(caller.nodes, is_healed)) {
      // An agent that connects anew tries its failed writes at once.
      stream->End(absl::UnavailableError("one of this agent's nodes has been healed"));
    }
  }
  for (Held& held : std::exchange(held_, {})) {
    Commit(held.caller, std::move(held.batch), std::move(held.reply));
  }
}

absl::Status FaultGate::CheckRead(const Identity& caller) const {
  const v1::Fault* fault = FaultOf(caller);
  return CutsOff(fault) ? FaultError(*fault) : absl::OkStatus();
}

void FaultGate::Commit(const Identity& caller, WriteBatch batch, Reply<Results> reply) {
  const v1::Fault* fault = FaultOf(caller);
  if (fault != nullptr && fault->type() == v1::Fault::PAUSE && held_.size() < kMostHeld) {
    return held_.push_back({caller, std::move(batch), std::move(reply)});
  }
  if (CutsOff(fault)) {
    return After(
        {}, [error = FaultError(*fault), reply = std::move(reply)]() mutable { reply(error); });
  }
  if (fault != nullptr) {
    reply = [this, fault = *fault, reply = std::move(reply)](auto results) mutable {
      if (fault.type() == v1::Fault::DROP_REPLIES) return reply(FaultError(fault));
      After(DelayOf(fault), [reply = std::move(reply), results = std::move(results)]() mutable {
        reply(std::move(results));
      });
    };
  }
  if (caller.nodes.size() > 1 && !faults_.empty()) {
    return CommitForSharedAgent(caller, std::move(batch), std::move(reply));
  }
  commit_(caller, batch, std::move(reply));
}

void FaultGate::CommitForSharedAgent(const Identity& caller, WriteBatch batch,
                                     Reply<Results> reply) {
  struct Fate {
    bool sent = true;
    absl::Status instead;  // Of its result.
  };
  std::vector<Fate> fates;
  absl::Duration delay;
  for (Write& write : std::exchange(batch.writes, {})) {
    Fate& fate = fates.emplace_back();
    if (const v1::Fault* fault = FindFault(faults_, NodeTarget(node_of_(write)))) {
      delay = std::max(delay, DelayOf(*fault));
      if (fault->type() != v1::Fault::DELAY) fate = {!CutsOff(fault), FaultError(*fault)};
    }
    if (fate.sent) batch.writes.push_back(std::move(write));
  }
  auto splice = [fates = std::move(fates),
                 reply = std::move(reply)](absl::StatusOr<Results> sent) mutable {
    if (!sent.ok()) return reply(sent.status());
    Results all;
    auto next = sent->begin();
    for (const Fate& fate : fates) {
      all.push_back(fate.instead.ok() ? std::move(*next) : WriteResult{fate.instead});
      if (fate.sent) ++next;
    }
    reply(std::move(all));
  };
  commit_(caller, batch, [this, delay, splice = std::move(splice)](auto sent) mutable {
    After(delay, [splice = std::move(splice), sent = std::move(sent)]() mutable {
      splice(std::move(sent));
    });
  });
}

std::unique_ptr<WatchStream> FaultGate::Watch(
    const Identity& caller, WatchHandler handler,
    absl::FunctionRef<std::unique_ptr<WatchStream>(WatchHandler)> open) {
  auto stream = std::make_unique<Stream>(*this, caller, std::move(handler));
  stream->Open(open);
  return stream;
}

void FaultGate::After(absl::Duration delay, Task task) {
  const uint64_t id = ++last_id_;
  timers_[id] = executor_.RunAfter(delay, [this, id, task = std::move(task)]() mutable {
    const auto keep_until_done = timers_.extract(id);
    task();
  });
}

}  // namespace pinnace::api_server
