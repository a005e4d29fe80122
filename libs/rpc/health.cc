#include "libs/rpc/health.h"

#include <memory>
#include <optional>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "grpc/health/v1/health.pb.h"
#include "libs/rpc/channel.h"
#include "libs/rpc/server.h"

namespace pinnace {
namespace {

using grpc::health::v1::HealthCheckRequest;
using grpc::health::v1::HealthCheckResponse;

constexpr char kHealthCheckMethod[] = "/grpc.health.v1.Health/Check";
constexpr char kHealthWatchMethod[] = "/grpc.health.v1.Health/Watch";
constexpr absl::Duration kHealthPollPeriod = absl::Seconds(1);

// Whether the request in `bytes` names one of `services`. The empty name stands for the whole
// process, and always counts.
bool AsksAboutOneOf(const std::vector<std::string>& services, const std::string& bytes) {
  HealthCheckRequest request;
  if (!request.ParseFromString(bytes)) return false;
  return request.service().empty() || absl::c_linear_search(services, request.service());
}

std::string EncodeHealth(HealthCheckResponse::ServingStatus status) {
  HealthCheckResponse response;
  response.set_status(status);
  return response.SerializeAsString();
}

HealthCheckResponse::ServingStatus StatusOf(bool serving) {
  return serving ? HealthCheckResponse::SERVING : HealthCheckResponse::NOT_SERVING;
}

// One call to Watch, which is sent the status at first and at each change. It is used only on the
// core's executor.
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
    if (reported_ == serving) {
      PollLater();
      return;
    }
    reported_ = serving;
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
  std::optional<bool> reported_;  // What the caller was last told, if anything.
  bool stopped_ = false;
  Timer next_poll_;
};

}  // namespace

void AddHealthService(Server& server, Executor& core, std::function<bool()> is_serving,
                      const std::vector<std::string>& services,
                      std::function<absl::Status()> find_problem) {
  const auto check = [&core, is_serving, services, find_problem = std::move(find_problem)](
                         const ServerCall& call, const std::string& request) {
    if (!AsksAboutOneOf(services, request)) {
      call.Finish(absl::NotFoundError("this process has no such service"));
      return;
    }
    core.Post([call, is_serving, find_problem] {
      if (absl::Status problem = find_problem(); !problem.ok()) {
        call.Finish(std::move(problem));
        return;
      }
      call.Reply(EncodeHealth(StatusOf(is_serving())));
    });
  };
  const auto watch = [&core, is_serving, services](const ServerCall& call,
                                                   const std::string& request) {
    if (!AsksAboutOneOf(services, request)) {
      call.Write(EncodeHealth(HealthCheckResponse::SERVICE_UNKNOWN), [] {});
      return;
    }
    core.Post(
        [watcher = std::make_shared<HealthWatch>(core, is_serving, call)] { watcher->Start(); });
  };
  server.OnRequest(kHealthCheckMethod, Server::Access::kAnyone, check);
  server.OnRequest(kHealthWatchMethod, Server::Access::kAnyone, watch);
}

absl::Status CheckHealth(const std::string& address, const std::string& ca,
                         absl::Duration timeout) {
  Channel channel(
      {.address = address, .credentials = {.ca = ca}, .fail_fast = true, .timeout = timeout});
  const absl::StatusOr<std::string> reply = channel.CallAndWait(kHealthCheckMethod, "");
  if (!reply.ok()) return reply.status();
  HealthCheckResponse response;
  if (!response.ParseFromString(*reply) || response.status() != HealthCheckResponse::SERVING) {
    return absl::UnavailableError(absl::StrCat(address, " is not serving; its log says why"));
  }
  return absl::OkStatus();
}

}  // namespace pinnace
