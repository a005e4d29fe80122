#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/api/scheduler_service.h"
#include "libs/api/well_known.h"
#include "libs/rpc/channel.h"
#include "services/api-server/grpc/backend.h"
#include "services/api-server/relay/route.h"

namespace pinnace {
namespace {

absl::Status SchedulerUnavailable(absl::string_view why) {
  return ApiError(absl::StatusCode::kUnavailable,
                  absl::StrCat("the scheduler does not answer; check that it runs (", why, ")"),
                  {.reason = "ServiceUnavailable",
                   .http_code = 503,
                   .kind = std::string(kinds::kLease.plural),
                   .name = kSchedulerName});
}

// Belongs to the worker's thread.
class SchedulerLink {
 public:
  explicit SchedulerLink(const Credentials& credentials)
      : credentials_{.ca = credentials.ca, .own = credentials.own} {}

  void Forward(const std::string& address, const ServerCall& call, std::string request) {
    if (!channel_ || address != address_) {
      address_ = address;
      channel_.emplace(ChannelOptions{
          .address = address, .credentials = credentials_, .server_name = kSchedulerServerName});
    }
    channel_->Call(kExplainMethod, std::move(request), [call](absl::StatusOr<std::string> reply) {
      const bool lost = absl::IsUnavailable(reply.status()) || absl::IsCancelled(reply.status()) ||
                        absl::IsDeadlineExceeded(reply.status());
      call.Reply(lost ? SchedulerUnavailable(reply.status().message()) : std::move(reply));
    });
  }

 private:
  const Credentials credentials_;
  std::string address_;
  std::optional<Channel> channel_;
};

}  // namespace

void AddExplainMethod(Server& server, Backend backend, const Credentials& credentials) {
  const auto link = std::make_shared<SchedulerLink>(credentials);
  const auto on_request = [backend, link](const ServerCall& call, std::string request) {
    const absl::Status allowed =
        AuthorizeRelay(*call.caller(), {"get", &kinds::kPod, "explain"}, "");
    if (!allowed.ok()) return call.Finish(allowed);
    backend.core.Post([backend, link, call, request = std::move(request)]() mutable {
      const ObjectPtr lease =
          backend.registry.Get(*call.caller(), kinds::kLease, {kSystemNamespace, kSchedulerName})
              .value_or(nullptr);
      const auto address = lease ? lease->Annotation(kSchedulerAddressAnnotation) : std::nullopt;
      if (!address) return call.Finish(SchedulerUnavailable("its Lease gives no address"));
      backend.worker.Post(
          [link, call, address = std::string(*address), request = std::move(request)]() mutable {
            link->Forward(address, call, std::move(request));
          });
    });
  };
  server.OnRequest(kExplainMethod, Server::Access::kAuthenticated, on_request);
}

}  // namespace pinnace
