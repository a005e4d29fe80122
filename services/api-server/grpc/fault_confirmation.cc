#include "services/api-server/grpc/fault_confirmation.h"

#include <map>
#include <memory>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

namespace pinnace::api_server {
namespace {

// Less than the 30 seconds for which the command waits.
constexpr absl::Duration kConfirmationPatience = absl::Seconds(20);
constexpr absl::Duration kRedialPause = absl::Milliseconds(50);

// Its deadline owns it.
class Confirmation : public std::enable_shared_from_this<Confirmation> {
 public:
  Confirmation(AgentRelay& relay, Executor& executor, absl::AnyInvocable<void(absl::Status)> done)
      : relay_(relay), executor_(executor), done_(std::move(done)) {}

  void Start(std::vector<RealNodeFault> nodes) {
    deadline_ =
        executor_.RunAfter(kConfirmationPatience, [self = shared_from_this()] { self->Finish(); });
    for (RealNodeFault& each : nodes) {
      const std::string name(each.node->name());
      unconfirmed_[name].order = std::move(each);
      Dial(name);
    }
    awaited_ = unconfirmed_.size();
  }

 private:
  struct Unconfirmed {
    RealNodeFault order;
    std::string why = "its agent has not answered";
    Timer redial;
  };

  void Dial(const std::string& name) {
    const RealNodeFault& order = unconfirmed_[name].order;
    relay_.ConfirmFault(order.node, order.type, executor_,
                        [weak = weak_from_this(), name](const auto& call) {
                          if (const auto self = weak.lock()) self->OnAnswer(name, call.status());
                        });
  }

  void OnAnswer(const std::string& name, const absl::Status& answer) {
    Unconfirmed& node = unconfirmed_[name];
    node.why = std::string(answer.message());
    if (absl::IsUnavailable(answer)) {
      node.redial = executor_.RunAfter(kRedialPause, [this, name] { Dial(name); });
      return;
    }
    if (answer.ok()) unconfirmed_.erase(name);
    if (--awaited_ == 0) Finish();
  }

  void Finish() {
    const std::shared_ptr<Confirmation> keep_until_done = shared_from_this();
    deadline_.Cancel();
    std::vector<std::string> failures;
    for (const auto& [name, node] : unconfirmed_) {
      const char* what = node.order.type == kNoFault ? "heal" : "fault";
      failures.push_back(
          absl::StrCat(NodeTarget(name), " has not carried out the ", what, ": ", node.why));
    }
    if (failures.empty()) return done_(absl::OkStatus());
    done_(absl::FailedPreconditionError(
        absl::StrCat(absl::StrJoin(failures, "; "),
                     ". The change is stored, and an agent follows it as soon as it can")));
  }

  AgentRelay& relay_;
  Executor& executor_;
  absl::AnyInvocable<void(absl::Status)> done_;
  std::map<std::string, Unconfirmed> unconfirmed_;  // By the node's name.
  size_t awaited_ = 0;                              // Those of them that have not refused.
  Timer deadline_;
};

}  // namespace

void ConfirmFaults(AgentRelay& relay, Executor& executor, std::vector<RealNodeFault> nodes,
                   absl::AnyInvocable<void(absl::Status)> done) {
  if (nodes.empty()) return done(absl::OkStatus());
  std::make_shared<Confirmation>(relay, executor, std::move(done))->Start(std::move(nodes));
}

}  // namespace pinnace::api_server
