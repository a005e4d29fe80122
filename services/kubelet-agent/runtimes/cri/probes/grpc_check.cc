#include "services/kubelet-agent/runtimes/cri/probes/grpc_check.h"

#include <memory>
#include <utility>

#include <absl/strings/str_cat.h>

#include "grpc/health/v1/health.pb.h"
#include "libs/rpc/channel.h"

namespace pinnace::kubelet_agent {
namespace {

using grpc::health::v1::HealthCheckRequest;
using grpc::health::v1::HealthCheckResponse;

constexpr int kMaxHealthReplyBytes = 4 << 20;

absl::Status JudgeHealth(const absl::StatusOr<std::string>& reply) {
  if (absl::IsUnimplemented(reply.status())) {
    return absl::UnknownError("the server does not implement grpc.health.v1.Health");
  }
  if (!reply.ok()) {
    return absl::UnknownError(absl::StrCat("health check gave ",
                                           absl::StatusCodeToString(reply.status().code()), ": ",
                                           reply.status().message()));
  }
  HealthCheckResponse response;
  if (!response.ParseFromString(*reply)) return absl::UnknownError("the reply cannot be read");
  if (response.status() == HealthCheckResponse::SERVING) return absl::OkStatus();
  return absl::UnknownError(absl::StrCat("service unhealthy (responded with \"",
                                         HealthCheckResponse::ServingStatus_Name(response.status()),
                                         "\")"));
}

}  // namespace

Handle CheckGrpcHealth(Executor& executor, const std::string& address, const std::string& service,
                       absl::Duration timeout, absl::AnyInvocable<void(absl::Status)> on_done) {
  auto channel = std::make_unique<Channel>(ChannelOptions{.address = address,
                                                          .fail_fast = true,
                                                          .timeout = timeout,
                                                          .plaintext = true,
                                                          .max_reply_bytes = kMaxHealthReplyBytes});
  // The handle owns the callback, and only the executor's thread touches it.
  auto wanted = std::make_shared<decltype(on_done)>(std::move(on_done));
  HealthCheckRequest request;
  request.set_service(service);
  channel->Call("/grpc.health.v1.Health/Check", request.SerializeAsString(),
                [&executor, weak = std::weak_ptr(wanted)](absl::StatusOr<std::string> reply) {
                  executor.Post([weak, result = JudgeHealth(reply)] {
                    if (const auto still_wanted = weak.lock()) (*still_wanted)(result);
                  });
                });
  return Handle([wanted, channel = std::move(channel)]() mutable {
    wanted.reset();
    channel.reset();
  });
}

}  // namespace pinnace::kubelet_agent
