#include "services/api-server/grpc/agent_methods.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/contracts/node_agent.h"
#include "libs/object/errors.h"
#include "services/api-server/grpc/backend.h"

namespace pinnace::api_server {
namespace {

// Passes messages between a user's call and the call to an agent, until either ends. Its state is
// touched only on the executor.
class RelayedCall : public std::enable_shared_from_this<RelayedCall> {
 public:
  // Begins to relay `user`. Returns the callback through which the AgentRelay delivers the agent's
  // call. `more_requests` says whether the user may send requests after the first.
  static AgentRelay::OnOpen Begin(const ServerCall& user, Executor& executor, bool more_requests) {
    const auto relayed = std::make_shared<RelayedCall>(user, executor);
    user.OnEnd([relayed] { relayed->executor_.Post([relayed] { relayed->OnUserLeft(); }); });
    return [relayed, more_requests](absl::StatusOr<std::unique_ptr<DuplexCall>> agent) {
      relayed->OnAgentOpened(std::move(agent), more_requests);
    };
  }

  RelayedCall(ServerCall user, Executor& executor) : user_(std::move(user)), executor_(executor) {}

 private:
  void OnUserLeft() {
    user_left_ = true;
    agent_.reset();
  }

  void OnAgentOpened(absl::StatusOr<std::unique_ptr<DuplexCall>> agent, bool more_requests) {
    if (!agent.ok()) {
      user_.Finish(agent.status());
      return;
    }
    if (user_left_) return;
    agent_ = *std::move(agent);
    // The relay has consumed the empty reply with which the agent accepted. The user expects one
    // too.
    PassReply("");
    if (more_requests) PassNextRequest();
  }

  // Runs `task` on the executor, unless the call is over by then. Any thread may call this.
  void PostIfOpen(Task task) {
    executor_.Post([self = shared_from_this(), task = std::move(task)]() mutable {
      if (self->agent_ != nullptr) task();
    });
  }

  void PassReply(std::string reply) {
    user_.Write(std::move(reply), [self = shared_from_this()] {
      self->PostIfOpen([relayed = self.get()] { relayed->PassNextReply(); });
    });
  }

  void PassNextReply() {
    agent_->Read([this](absl::StatusOr<std::optional<std::string>> reply) {
      if (reply.ok() && reply->has_value()) {
        PassReply(**std::move(reply));
      } else {
        user_.Finish(reply.status());
      }
    });
  }

  void PassNextRequest() {
    user_.Read([self = shared_from_this()](std::optional<std::string> request) {
      self->PostIfOpen([relayed = self.get(), request = std::move(request)]() mutable {
        if (request) {
          relayed->agent_->Write(*std::move(request), [relayed] { relayed->PassNextRequest(); });
        } else {
          relayed->agent_->EndWriting();
        }
      });
    });
  }

  const ServerCall user_;
  Executor& executor_;
  // The call to the agent. Null until the agent has accepted, and once the user has left.
  std::unique_ptr<DuplexCall> agent_;
  bool user_left_ = false;  // Once this is set, a call that the agent accepts late is dropped.
};

void RefuseMissingField(const ServerCall& call, absl::string_view field) {
  call.Finish(BadRequestError(absl::StrCat(field, ": is required in the first request")));
}

}  // namespace

void AddAgentMethods(Server& server, AgentRelay& relay, Executor& executor) {
  OnParsedRequest<v1::LogsRequest>(
      server, AgentMethod("Logs"), [&](const ServerCall& call, const auto& first) {
        relay.Logs(*call.caller(), first, executor,
                   RelayedCall::Begin(call, executor, /*more_requests=*/false));
      });
  OnParsedRequest<v1::ExecRequest>(
      server, AgentMethod("Exec"), [&](const ServerCall& call, const auto& first) {
        if (!first.has_start()) {
          RefuseMissingField(call, "start");
          return;
        }
        relay.Exec(*call.caller(), first.start(), executor,
                   RelayedCall::Begin(call, executor, /*more_requests=*/true));
      });
  OnParsedRequest<v1::PortForwardRequest>(
      server, AgentMethod("PortForward"), [&](const ServerCall& call, const auto& first) {
        if (!first.has_start()) {
          RefuseMissingField(call, "start");
          return;
        }
        relay.PortForward(*call.caller(), first.start(), executor,
                          RelayedCall::Begin(call, executor, /*more_requests=*/true));
      });
  OnParsedRequest<v1::LoadImageRequest>(
      server, AgentMethod("LoadImage"), [&](const ServerCall& call, const auto& first) {
        if (!first.has_node()) {
          RefuseMissingField(call, "node");
          return;
        }
        relay.LoadImage(*call.caller(), first.node(), executor,
                        RelayedCall::Begin(call, executor, /*more_requests=*/true));
      });
  OnParsedRequest<v1::ListOrphansRequest>(
      server, AgentMethod("ListOrphans"), [&](const ServerCall& call, const auto& request) {
        relay.ListOrphans(*call.caller(), request, executor,
                          RelayedCall::Begin(call, executor, /*more_requests=*/false));
      });
  OnParsedRequest<v1::RemoveOrphanRequest>(
      server, AgentMethod("RemoveOrphan"), [&](const ServerCall& call, const auto& request) {
        relay.RemoveOrphan(*call.caller(), request, executor,
                           RelayedCall::Begin(call, executor, /*more_requests=*/false));
      });
}

}  // namespace pinnace::api_server
