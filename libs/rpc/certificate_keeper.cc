#include "libs/rpc/certificate_keeper.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "libs/base/backoff.h"
#include "libs/base/log.h"
#include "pinnace/v1/certificates.pb.h"

namespace pinnace {
namespace {

// Timers stand still while a machine sleeps, and certificates do not.
constexpr absl::Duration kLongestWaitToRenew = absl::Hours(1);
constexpr Backoff kRenewalRetry{absl::Milliseconds(500), kLongestWaitToRenew};

}  // namespace

CertificateKeeper::Renewer CertificateKeeper::AskingServer(Executor& executor,
                                                           ChannelOptions server) {
  return
      [&executor, server = std::move(server), channel = std::make_shared<std::optional<Channel>>()](
          const std::string& certificate, Reply<std::string> reply) {
        v1::RenewRequest request;
        request.set_certificate(certificate);
        channel->emplace(server).Call(
            CertificatesMethod("Renew"), request.SerializeAsString(),
            [&executor, reply = std::move(reply)](absl::StatusOr<std::string> bytes) mutable {
              executor.Post([bytes = std::move(bytes), reply = std::move(reply)]() mutable {
                if (!bytes.ok()) return reply(bytes.status());
                v1::RenewResponse response;
                response.ParseFromString(*bytes);
                if (IsCertificate(response.certificate())) return reply(response.certificate());
                reply(absl::InternalError("the api-server sent no certificate"));
              });
            });
      };
}

CertificateKeeper::CertificateKeeper(Environment env, std::filesystem::path folder,
                                     std::string certificate, Renewer renew, Task on_renewed)
    : env_(env),
      folder_(std::move(folder)),
      certificate_(std::move(certificate)),
      renew_(std::move(renew)),
      on_renewed_(std::move(on_renewed)) {
  next_check_ = env_.executor.RunAfter(absl::Seconds(1), [this] { Check(); });
}

void CertificateKeeper::Check() {
  if (const absl::Duration left = RenewalTime(certificate_) - env_.clock.Now();
      left > absl::ZeroDuration()) {
    next_check_ = env_.executor.RunAfter(std::min(left, kLongestWaitToRenew), [this] { Check(); });
    return;
  }
  renew_(certificate_, [this](const absl::StatusOr<std::string>& renewed) {
    const absl::Status status =
        renewed.ok() ? WriteFile(folder_ / kOwnCertificateFile, *renewed) : renewed.status();
    if (status.ok()) return on_renewed_();
    Log(LogLevel::kWarning, "cannot renew the certificate yet: ", status.message());
    next_check_ = env_.executor.RunAfter(kRenewalRetry.After(++failures_), [this] { Check(); });
  });
}

}  // namespace pinnace
