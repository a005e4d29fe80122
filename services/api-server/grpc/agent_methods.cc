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

// Joins a user's call to an agent's, until either ends. Its state belongs to the executor.
class Splice : public std::enable_shared_from_this<Splice> {
 public:
  // Returns what the relay is to reply to.
  static AgentRelay::OnOpen Begin(const ServerCall& user, Executor& executor, bool more_requests) {
    const auto splice = std::make_shared<Splice>(user, executor);
    user.OnEnd([splice] {
      splice->executor_.Post([splice] {
        splice->user_left_ = true;
        splice->agent_.reset();
      });
    });
    return [splice, more_requests](absl::StatusOr<std::unique_ptr<DuplexCall>> agent) {
      if (!agent.ok()) return splice->user_.Finish(agent.status());
      if (splice->user_left_) return;
      splice->agent_ = *std::move(agent);
      splice->PassReply("");
      if (more_requests) splice->PassNextRequest();
    };
  }

  Splice(ServerCall user, Executor& executor) : user_(std::move(user)), executor_(executor) {}

 private:
  // Comes back from the server's thread, unless the call is over by then.
  void Resume(Task task) {
    executor_.Post([self = shared_from_this(), task = std::move(task)]() mutable {
      if (self->agent_ != nullptr) task();
    });
  }

  void PassReply(std::string reply) {
    user_.Write(std::move(reply), [self = shared_from_this()] {
      self->Resume([splice = self.get()] { splice->PassNextReply(); });
    });
  }

  void PassNextReply() {
    agent_->Read([this](absl::StatusOr<std::optional<std::string>> reply) {
      if (!reply.ok() || !*reply) return user_.Finish(reply.status());
      PassReply(**std::move(reply));
    });
  }

  void PassNextRequest() {
    user_.Read([self = shared_from_this()](std::optional<std::string> request) {
      self->Resume([splice = self.get(), request = std::move(request)]() mutable {
        if (!request) return splice->agent_->EndWriting();
        splice->agent_->Write(*std::move(request), [splice] { splice->PassNextRequest(); });
      });
    });
  }

  const ServerCall user_;
  Executor& executor_;
  std::unique_ptr<DuplexCall> agent_;
  bool user_left_ = false;
};

void RefuseWithout(const ServerCall& call, absl::string_view field) {
  call.Finish(BadRequestError(absl::StrCat(field, ": is required in the first request")));
}

}  // namespace

void AddAgentMethods(Server& server, AgentRelay& relay, Executor& executor) {
  OnParsedRequest<v1::LogsRequest>(
      server, AgentMethod("Logs"), [&](const ServerCall& call, const auto& first) {
        relay.Logs(*call.caller(), first, executor,
                   Splice::Begin(call, executor, /*more_requests=*/false));
      });
  OnParsedRequest<v1::ExecRequest>(
      server, AgentMethod("Exec"), [&](const ServerCall& call, const auto& first) {
        if (!first.has_start()) return RefuseWithout(call, "start");
        relay.Exec(*call.caller(), first.start(), executor,
                   Splice::Begin(call, executor, /*more_requests=*/true));
      });
  OnParsedRequest<v1::PortForwardRequest>(
      server, AgentMethod("PortForward"), [&](const ServerCall& call, const auto& first) {
        if (!first.has_start()) return RefuseWithout(call, "start");
        relay.PortForward(*call.caller(), first.start(), executor,
                          Splice::Begin(call, executor, /*more_requests=*/true));
      });
  OnParsedRequest<v1::LoadImageRequest>(
      server, AgentMethod("LoadImage"), [&](const ServerCall& call, const auto& first) {
        if (!first.has_node()) return RefuseWithout(call, "node");
        relay.LoadImage(*call.caller(), first.node(), executor,
                        Splice::Begin(call, executor, /*more_requests=*/true));
      });
  OnParsedRequest<v1::ListOrphansRequest>(
      server, AgentMethod("ListOrphans"), [&](const ServerCall& call, const auto& request) {
        relay.ListOrphans(*call.caller(), request, executor,
                          Splice::Begin(call, executor, /*more_requests=*/false));
      });
  OnParsedRequest<v1::RemoveOrphanRequest>(
      server, AgentMethod("RemoveOrphan"), [&](const ServerCall& call, const auto& request) {
        relay.RemoveOrphan(*call.caller(), request, executor,
                           Splice::Begin(call, executor, /*more_requests=*/false));
      });
}

}  // namespace pinnace::api_server
