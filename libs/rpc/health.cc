#include "libs/rpc/health.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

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
constexpr absl::Duration kHealthPollPeriod = absl::Seconds(1);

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

HealthCheckResponse::ServingStatus StatusOf(bool serving) {
  return serving ? HealthCheckResponse::SERVING : HealthCheckResponse::NOT_SERVING;
}

// One call to Watch, which is sent the status at first and at each change. It is used on the core.
class HealthWatch : public std::enable_shared_from_this<HealthWatch> {
 public:
  HealthWatch(Executor& core, std::function<bool()> is_serving, ServerCall call)
      : core_(core), is_serving_(std::move(is_serving)), call_(std::move(call)) {}

  void Start() {
    call_.OnEnd([self = shared_from_this()] { self->core_.Post([self] { self->Stop(); }); });
    Poll();
  }

 private:
  void Stop() {
    stopped_ = true;
    next_poll_.Cancel();
  }

  void Poll() {
    const bool serving = is_serving_();
    if (std::exchange(reported_, serving) == serving) return PollLater();
    call_.Write(EncodeHealth(StatusOf(serving)),
                [self = shared_from_this()] { self->core_.Post([self] { self->PollLater(); }); });
  }

  void PollLater() {
    if (!stopped_) {
      next_poll_ = core_.RunAfter(kHealthPollPeriod, [this] { Poll(); });
    }
  }

  Executor& core_;
  const std::function<bool()> is_serving_;
  const ServerCall call_;
  std::optional<bool> reported_;
  bool stopped_ = false;
  Timer next_poll_;
};

}  // namespace

void AddHealthService(Server& server, Executor& core, std::function<bool()> is_serving,
                      const std::vector<std::string>& services,
                      std::function<absl::Status()> find_fault) {
  const auto check = [&core, is_serving, services, find_fault = std::move(find_fault)](
                         const ServerCall& call, const std::string& request) {
    if (!AsksAboutOneOf(services, request)) {
      return call.Finish(absl::NotFoundError("this process has no such service"));
    }
    core.Post([call, is_serving, find_fault] {
      if (absl::Status fault = find_fault(); !fault.ok()) return call.Finish(std::move(fault));
      call.Reply(EncodeHealth(StatusOf(is_serving())));
    });
  };
  const auto watch = [&core, is_serving, services](const ServerCall& call,
                                                   const std::string& request) {
    if (!AsksAboutOneOf(services, request)) {
      return call.Write(EncodeHealth(HealthCheckResponse::SERVICE_UNKNOWN), [] {});
    }
    core.Post(
        [watcher = std::make_shared<HealthWatch>(core, is_serving, call)] { watcher->Start(); });
  };
  server.OnRequest(kCheck, Server::Access::kAnyone, check);
  server.OnRequest(kWatch, Server::Access::kAnyone, watch);
}

absl::Status CheckHealth(const std::string& address, const std::string& ca,
                         absl::Duration timeout) {
  Channel channel(
      {.address = address, .credentials = {.ca = ca}, .fail_fast = true, .timeout = timeout});
  const absl::StatusOr<std::string> reply = channel.CallAndWait(kCheck, "");
  if (!reply.ok()) return reply.status();
  HealthCheckResponse response;
  if (!response.ParseFromString(*reply) || response.status() != HealthCheckResponse::SERVING) {
    return absl::UnavailableError(absl::StrCat(address, " is not serving; its log says why"));
  }
  return absl::OkStatus();
}

}  // namespace pinnace
