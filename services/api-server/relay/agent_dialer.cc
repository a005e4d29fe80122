#include "services/api-server/relay/agent_dialer.h"

#include <optional>

#include <absl/strings/str_cat.h>

#include "libs/contracts/node_agent.h"
#include "services/api-server/relay/route.h"

namespace pinnace::api_server {
namespace {

// This timeout is for an agent that is stuck. The channel notices much sooner if an agent is gone.
constexpr absl::Duration kAcceptTimeout = absl::Seconds(30);

using AgentReply = absl::StatusOr<std::optional<std::string>>;

// A call that keeps its channel open, and names the node in the error if the connection is lost.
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

// A call that the agent has yet to accept. The task of its deadline owns it.
struct PendingCall {
  void OnFirstRequestWritten() {
    first_request_written = true;
    FinishIfOpen();
  }

  void OnAccepted() {
    accepted = true;
    FinishIfOpen();
  }

  // The caller may write as soon as it has the call, so the first write must be over by then.
  void FinishIfOpen() {
    if (first_request_written && accepted) Finish(std::move(call));
  }

  // Replies with `outcome`, and then destroys this object.
  void Finish(absl::StatusOr<std::unique_ptr<DuplexCall>> outcome) {
    const Timer owner = std::move(deadline);
    call.reset();
    reply(std::move(outcome));
  }

  std::unique_ptr<DuplexCall> call;
  AgentRelay::OnOpen reply;
  Timer deadline;
  bool first_request_written = false;
  bool accepted = false;
};

}  // namespace

// The administrator's token is left out of the credentials, because a node must not learn it.
AgentDialer::AgentDialer(const Credentials& credentials)
    : credentials_{.ca = credentials.ca, .own = credentials.own} {}

void AgentDialer::Dial(AgentCallPlan plan, Executor& executor, AgentRelay::OnOpen reply) {
  auto owned = std::make_unique<PendingCall>();
  PendingCall* pending = owned.get();
  pending->call = std::make_unique<CallToNode>(ChannelFor(plan), plan, executor);
  pending->reply = std::move(reply);
  auto on_timeout = [owned = std::move(owned), node = plan.node] {
    owned->Finish(NodeUnavailableError(
        node, absl::StrCat("its agent did not answer in ", absl::FormatDuration(kAcceptTimeout))));
  };
  pending->deadline = executor.RunAfter(kAcceptTimeout, std::move(on_timeout));

  pending->call->Write(std::move(plan.first_request),
                       [pending] { pending->OnFirstRequestWritten(); });
  if (!plan.more_requests) pending->call->EndWriting();
  pending->call->Read([pending, node = plan.node](const AgentReply& first_reply) {
    if (!first_reply.ok()) {
      pending->Finish(first_reply.status());
    } else if (!first_reply->has_value()) {
      pending->Finish(NodeUnavailableError(node, "its agent gave no reply"));
    } else {
      pending->OnAccepted();
    }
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
