#include "services/api-server/grpc/fault_confirmation.h"

#include <map>
#include <memory>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

namespace pinnace::api_server {
namespace {

// The timeout must be less than the 30 seconds for which the `pinnace` command waits.
constexpr absl::Duration kConfirmationTimeout = absl::Seconds(20);
constexpr absl::Duration kRedialPause = absl::Milliseconds(50);

// One run of ConfirmFaults(). The task of its deadline owns it, so cancelling the deadline frees
// it.
class FaultConfirmation : public std::enable_shared_from_this<FaultConfirmation> {
 public:
  FaultConfirmation(AgentRelay& relay, Executor& executor,
                    absl::AnyInvocable<void(absl::Status)> done)
      : relay_(relay), executor_(executor), done_(std::move(done)) {}

  void Start(std::vector<RealNodeFault> nodes) {
    deadline_ =
        executor_.RunAfter(kConfirmationTimeout, [self = shared_from_this()] { self->Finish(); });
    for (RealNodeFault& fault : nodes) {
      const std::string name(fault.node->name());
      unconfirmed_[name].fault = std::move(fault);
      Dial(name);
    }
    awaited_ = unconfirmed_.size();
  }

 private:
  struct Unconfirmed {
    RealNodeFault fault;
    std::string reason = "its agent has not answered";  // Why the node has not confirmed.
    Timer redial;
  };

  void Dial(const std::string& name) {
    const RealNodeFault& fault = unconfirmed_[name].fault;
    relay_.ConfirmFault(fault.node, fault.type, executor_,
                        [weak = weak_from_this(), name](const auto& call) {
                          if (const auto self = weak.lock()) self->OnAnswer(name, call.status());
                        });
  }

  void OnAnswer(const std::string& name, const absl::Status& answer) {
    Unconfirmed& node = unconfirmed_[name];
    node.reason = std::string(answer.message());
    if (absl::IsUnavailable(answer)) {
      node.redial = executor_.RunAfter(kRedialPause, [this, name] { Dial(name); });
      return;
    }
    if (answer.ok()) unconfirmed_.erase(name);
    --awaited_;
    if (awaited_ == 0) Finish();
  }

  void Finish() {
    const std::shared_ptr<FaultConfirmation> keep_alive = shared_from_this();
    deadline_.Cancel();
    std::vector<std::string> failures;
    for (const auto& [name, node] : unconfirmed_) {
      const char* what = node.fault.type == kNoFault ? "heal" : "fault";
      failures.push_back(
          absl::StrCat(NodeTarget(name), " has not carried out the ", what, ": ", node.reason));
    }
    if (failures.empty()) {
      done_(absl::OkStatus());
      return;
    }
    done_(absl::FailedPreconditionError(
        absl::StrCat(absl::StrJoin(failures, "; "),
                     ". The change is stored, and an agent follows it as soon as it can")));
  }

  AgentRelay& relay_;
  Executor& executor_;
  absl::AnyInvocable<void(absl::Status)> done_;
  std::map<std::string, Unconfirmed> unconfirmed_;  // By the node's name.
  size_t awaited_ = 0;                              // The unconfirmed nodes that have not refused.
  Timer deadline_;
};

}  // namespace

void ConfirmFaults(AgentRelay& relay, Executor& executor, std::vector<RealNodeFault> nodes,
                   absl::AnyInvocable<void(absl::Status)> done) {
  if (nodes.empty()) {
    done(absl::OkStatus());
    return;
  }
  std::make_shared<FaultConfirmation>(relay, executor, std::move(done))->Start(std::move(nodes));
}

}  // namespace pinnace::api_server
