#include "libs/rpc/health.h"

#include <algorithm>

#include <absl/strings/str_cat.h>

#include "grpc/health/v1/health.pb.h"
#include "libs/rpc/channel.h"
#include "libs/rpc/server.h"

namespace pinnace {
namespace {

using grpc::health::v1::HealthCheckRequest;
using grpc::health::v1::HealthCheckResponse;

constexpr char kCheck[] = "/grpc.health.v1.Health/Check";
constexpr char kWatch[] = "/grpc.health.v1.Health/Watch";

// The empty name stands for the whole process.
bool AsksAboutOneOf(const std::vector<std::string>& services, const std::string& bytes) {
  HealthCheckRequest request;
  return request.ParseFromString(bytes) &&
         (request.service().empty() ||
          std::find(services.begin(), services.end(), request.service()) != services.end());
}

std::string EncodeHealth(HealthCheckResponse::ServingStatus status) {
  HealthCheckResponse response;
  response.set_status(status);
  return response.SerializeAsString();
}

}  // namespace

void AddHealthService(Server& server, Executor& core, const std::vector<std::string>& services) {
  server.OnRequest(kCheck, Server::Access::kAnyone,
                   [&core, services](const ServerCall& call, const std::string& request) {
                     if (!AsksAboutOneOf(services, request)) {
                       return call.Finish(absl::NotFoundError("this process has no such service"));
                     }
                     core.Post([call] { call.Reply(EncodeHealth(HealthCheckResponse::SERVING)); });
                   });
  // A process serves for as long as it listens, so the first answer is also the last.
  server.OnRequest(kWatch, Server::Access::kAnyone,
                   [&core, services](const ServerCall& call, const std::string& request) {
                     const auto status = AsksAboutOneOf(services, request)
                                             ? HealthCheckResponse::SERVING
                                             : HealthCheckResponse::SERVICE_UNKNOWN;
                     core.Post([call, status] { call.Write(EncodeHealth(status), [] {}); });
                   });
}

absl::Status CheckHealth(const std::string& address, const std::string& ca,
                         absl::Duration timeout) {
  Channel channel(
      {.address = address, .credentials = {.ca = ca}, .fail_fast = true, .timeout = timeout});
  const absl::StatusOr<std::string> reply = channel.CallAndWait(kCheck, "");
  if (!reply.ok()) return reply.status();
  HealthCheckResponse response;
  if (!response.ParseFromString(*reply) || response.status() != HealthCheckResponse::SERVING) {
    return absl::UnavailableError(absl::StrCat(address, " is not serving"));
  }
  return absl::OkStatus();
}

}  // namespace pinnace
