#include "services/api-server/relay/agent_dialer.h"

#include <optional>

#include <absl/strings/str_cat.h>

#include "libs/contracts/node_agent.h"
#include "services/api-server/relay/route.h"

namespace pinnace::api_server {
namespace {

// For an agent that is stuck. The channel notices one that is gone much sooner.
constexpr absl::Duration kAcceptTimeout = absl::Seconds(30);

using AgentReply = absl::StatusOr<std::optional<std::string>>;

// Keeps its channel open, and says which node is meant when that is lost.
class CallToNode final : public DuplexCall {
 public:
  CallToNode(std::shared_ptr<Channel> channel, const AgentCallPlan& plan, Executor& executor)
      : node_(plan.node),
        channel_(std::move(channel)),
        call_(channel_->Open(plan.method, executor)) {}

  void Read(OnRead on_read) override {
    call_->Read([this, on_read = std::move(on_read)](AgentReply next) mutable {
      if (absl::IsUnavailable(next.status())) {
        next = NodeUnavailableError(node_, next.status().message());
      }
      on_read(std::move(next));
    });
  }
  void Write(std::string message, Task on_written) override {
    call_->Write(std::move(message), std::move(on_written));
  }
  void EndWriting() override { call_->EndWriting(); }

 private:
  const std::string node_;
  const std::shared_ptr<Channel> channel_;
  const std::unique_ptr<DuplexCall> call_;
};

// A call that the agent has yet to accept. Its deadline owns it.
struct Opening {
  // The caller may write at once, so the first write must be over too.
  void OnStepDone() {
    if (--steps_left == 0) Settle(std::move(call));
  }

  void Settle(absl::StatusOr<std::unique_ptr<DuplexCall>> outcome) {
    const Timer keeps_this = std::move(deadline);
    call.reset();
    reply(std::move(outcome));
  }

  std::unique_ptr<DuplexCall> call;
  AgentRelay::OnOpen reply;
  Timer deadline;
  int steps_left = 2;
};

}  // namespace

// The administrator's token stays behind: a node must not learn it.
AgentDialer::AgentDialer(const Credentials& credentials)
    : credentials_{.ca = credentials.ca, .own = credentials.own} {}

void AgentDialer::Dial(AgentCallPlan plan, Executor& executor, AgentRelay::OnOpen reply) {
  auto owned = std::make_unique<Opening>();
  Opening* opening = owned.get();
  opening->call = std::make_unique<CallToNode>(ChannelFor(plan), plan, executor);
  opening->reply = std::move(reply);
  opening->deadline = executor.RunAfter(kAcceptTimeout, [owned = std::move(owned),
                                                         node = plan.node] {
    owned->Settle(NodeUnavailableError(
        node, absl::StrCat("its agent did not answer in ", absl::FormatDuration(kAcceptTimeout))));
  });

  opening->call->Write(std::move(plan.first_request), [opening] { opening->OnStepDone(); });
  if (!plan.more_requests) opening->call->EndWriting();
  opening->call->Read([opening, node = plan.node](const AgentReply& first) {
    if (!first.ok()) return opening->Settle(first.status());
    if (!*first) return opening->Settle(NodeUnavailableError(node, "its agent gave no reply"));
    opening->OnStepDone();
  });
}

std::shared_ptr<Channel> AgentDialer::ChannelFor(const AgentCallPlan& plan) {
  const std::lock_guard lock(mutex_);
  absl::erase_if(channels_, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<Channel>& known = channels_[{plan.node, plan.address}];
  std::shared_ptr<Channel> channel = known.lock();
  if (channel == nullptr) {
    channel = std::make_shared<Channel>(ChannelOptions{.address = plan.address,
                                                       .credentials = credentials_,
                                                       .fail_fast = true,
                                                       .server_name = AgentServerName(plan.node)});
    known = channel;
  }
  return channel;
}

}  // namespace pinnace::api_server
