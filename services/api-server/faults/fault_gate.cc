#include "services/api-server/faults/fault_gate.h"

#include <algorithm>
#include <utility>

#include <absl/algorithm/container.h>

#include "libs/object/well_known.h"

namespace pinnace::api_server {
namespace {

// Once this many batches are held, further ones of a paused caller are lost, as in a full buffer.
constexpr size_t kMaxHeldBatches = 1000;

const v1::Fault* FindFault(const FaultTable& faults, const std::string& target) {
  const auto found = faults.find(target);
  return found == faults.end() ? nullptr : &found->second;
}

bool IsCutting(const v1::Fault* fault) { return fault != nullptr && CutsOff(fault->type()); }

// Returns the target under which the caller's own fault is kept. An agent of several nodes has
// none.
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

// Returns the node that an agent's write is about, or the empty string if it is about none.
std::string NodeConcernedBy(const Write& write, const Store& store) {
  if (write.kind == &kinds::kNode || write.kind == &kinds::kLease) return write.key.name;
  const bool is_event = write.kind == &kinds::kEvent;
  absl::string_view subject = write.key.name;
  // An event's name is that of its subject, a dot and a stamp.
  if (is_event) subject = subject.substr(0, subject.rfind('.'));
  if (const ObjectPtr pod = store.Latest(kinds::kPod, write.key.ns, subject)) {
    return std::string(pod->node_name());
  }
  // An agent's event that is not about a pod is about a node.
  return is_event ? std::string(subject) : "";
}

// What the fault of its node does to one write of a shared agent.
struct WriteFate {
  bool is_committed = true;
  absl::Status error;  // If this is not OK, the agent gets it in place of the write's result.
};

// Returns a result for each of `fates`, given the results of the writes that were committed.
FaultGate::Results ResultsOfFates(const std::vector<WriteFate>& fates,
                                  FaultGate::Results committed) {
  FaultGate::Results results;
  auto next_committed = committed.begin();
  for (const WriteFate& fate : fates) {
    if (fate.error.ok()) {
      results.push_back(std::move(*next_committed));
    } else {
      results.push_back({.status = fate.error});
    }
    if (fate.is_committed) ++next_committed;
  }
  return results;
}

}  // namespace

// A watch as its caller sees it through the gate.
class FaultGate::Stream final : public WatchStream {
 public:
  Stream(FaultGate& gate, Identity caller, WatchHandler handler)
      : gate_(&gate),
        id_(gate.NewId()),
        caller_(std::move(caller)),
        handler_(std::make_shared<WatchHandler>(std::move(handler))) {
    gate.streams_[id_] = this;
  }
  ~Stream() override {
    if (gate_ != nullptr) gate_->streams_.erase(id_);
  }

  const Identity& caller() const { return caller_; }

  void Open(WatchOpener open) {
    inner_ = open({.on_batch = [this](WatchBatch batch) { OnBatch(std::move(batch)); },
                   .on_end = [this](absl::Status why) { End(std::move(why)); }});
  }

  void Next() override {
    if (inner_ != nullptr) inner_->Next();
  }

  // Ends the watch, in place of any batch that is being delayed.
  void End(absl::Status why) {
    if (ended_) return;
    ended_ = true;
    inner_.reset();
    delivery_ = gate_->executor_.RunAfter(
        absl::ZeroDuration(), [handler = handler_, why = std::move(why)] { handler->on_end(why); });
  }

  void OnGateDestroyed() {
    gate_ = nullptr;
    delivery_.Cancel();
  }

 private:
  // The next batch comes only after this one has been taken, so a delay keeps batches in order.
  void OnBatch(WatchBatch batch) {
    auto deliver = [handler = handler_, batch = std::move(batch)]() mutable {
      handler->on_batch(std::move(batch));
    };
    const v1::Fault* fault = gate_->FaultOf(caller_);
    if (fault != nullptr && fault->type() == v1::Fault::DELAY) {
      delivery_ = gate_->executor_.RunAfter(DelayOf(*fault), std::move(deliver));
    } else {
      deliver();
    }
  }

  FaultGate* gate_;  // Null once the gate is destroyed.
  const uint64_t id_;
  const Identity caller_;
  // The handler is shared with each delivery, since the handler may destroy the stream.
  const std::shared_ptr<WatchHandler> handler_;
  std::unique_ptr<WatchStream> inner_;  // The real watch. Null once it has ended.
  Timer delivery_;                      // Delivers a delayed batch, or the end.
  bool ended_ = false;                  // Whether End() has been called.
};

FaultGate::FaultGate(Executor& executor, const Store& store, Committer commit)
    : executor_(executor), store_(store), commit_(std::move(commit)) {}

FaultGate::~FaultGate() {
  for (const auto& [id, stream] : streams_) stream->OnGateDestroyed();
}

const v1::Fault* FaultGate::FaultOf(const Identity& caller) const {
  using Role = Identity::Role;
  if (faults_.empty() || caller.role == Role::kAnonymous || caller.role == Role::kApiServer) {
    return nullptr;
  }
  const v1::Fault* callers_fault = FindFault(faults_, FaultTargetOf(caller));
  const v1::Fault* servers_fault = FindFault(faults_, kApiServerName);
  if (servers_fault == nullptr || IsCutting(callers_fault)) return callers_fault;
  if (Halts(servers_fault->type())) return servers_fault;
  // The api-server's other faults affect the components' calls, but not a user's.
  if (caller.role == Role::kAdmin) return callers_fault;
  if (callers_fault == nullptr || IsCutting(servers_fault)) return servers_fault;
  return callers_fault;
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
  // Commit() holds a batch again if its caller is still paused.
  std::vector<HeldBatch> released = std::exchange(held_, {});
  for (HeldBatch& held : released) {
    Commit(held.caller, std::move(held.batch), std::move(held.reply));
  }
}

absl::Status FaultGate::CheckRead(const Identity& caller) const {
  const v1::Fault* fault = FaultOf(caller);
  return IsCutting(fault) ? FaultError(*fault) : absl::OkStatus();
}

void FaultGate::Commit(const Identity& caller, WriteBatch batch, Reply<Results> reply) {
  if (const v1::Fault* fault = FaultOf(caller)) {
    if (fault->type() == v1::Fault::PAUSE && held_.size() < kMaxHeldBatches) {
      held_.push_back({caller, std::move(batch), std::move(reply)});
      return;
    }
    if (IsCutting(fault)) {
      RunAfter(absl::ZeroDuration(),
               [error = FaultError(*fault), reply = std::move(reply)]() mutable { reply(error); });
      return;
    }
    reply = WithFault(*fault, std::move(reply));
  }
  if (caller.nodes.size() > 1 && !faults_.empty()) {
    CommitForSharedAgent(caller, std::move(batch), std::move(reply));
  } else {
    commit_(caller, std::move(batch), std::move(reply));
  }
}

Reply<FaultGate::Results> FaultGate::WithFault(const v1::Fault& fault, Reply<Results> reply) {
  return [this, fault, reply = std::move(reply)](absl::StatusOr<Results> results) mutable {
    if (fault.type() == v1::Fault::DROP_REPLIES) {
      reply(FaultError(fault));
      return;
    }
    RunAfter(DelayOf(fault), [reply = std::move(reply), results = std::move(results)]() mutable {
      reply(std::move(results));
    });
  };
}

void FaultGate::CommitForSharedAgent(const Identity& caller, WriteBatch batch,
                                     Reply<Results> reply) {
  std::vector<Write> writes = std::exchange(batch.writes, {});
  std::vector<WriteFate> fates;
  absl::Duration delay;  // The batch has one reply, so it waits for the most delayed node.
  for (Write& write : writes) {
    WriteFate& fate = fates.emplace_back();
    if (const v1::Fault* fault = FindFault(faults_, NodeTarget(NodeConcernedBy(write, store_)))) {
      delay = std::max(delay, DelayOf(*fault));
      if (fault->type() != v1::Fault::DELAY) {
        fate = {.is_committed = !IsCutting(fault), .error = FaultError(*fault)};
      }
    }
    if (fate.is_committed) batch.writes.push_back(std::move(write));
  }

  auto answer = [fates = std::move(fates),
                 reply = std::move(reply)](absl::StatusOr<Results> committed) mutable {
    if (committed.ok()) {
      reply(ResultsOfFates(fates, *std::move(committed)));
    } else {
      reply(committed.status());
    }
  };
  auto answer_after_delay =
      [this, delay, answer = std::move(answer)](absl::StatusOr<Results> committed) mutable {
        RunAfter(delay, [answer = std::move(answer), committed = std::move(committed)]() mutable {
          answer(std::move(committed));
        });
      };
  commit_(caller, std::move(batch), std::move(answer_after_delay));
}

std::unique_ptr<WatchStream> FaultGate::Watch(const Identity& caller, WatchHandler handler,
                                              WatchOpener open) {
  auto stream = std::make_unique<Stream>(*this, caller, std::move(handler));
  stream->Open(open);
  return stream;
}

void FaultGate::RunAfter(absl::Duration delay, Task task) {
  const uint64_t id = NewId();
  timers_[id] = executor_.RunAfter(delay, [this, id, task = std::move(task)]() mutable {
    const auto keep_until_done = timers_.extract(id);
    task();
  });
}

}  // namespace pinnace::api_server
