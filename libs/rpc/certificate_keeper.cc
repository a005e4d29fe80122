#include "libs/rpc/certificate_keeper.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "libs/base/backoff.h"
#include "libs/base/log.h"
#include "pinnace/v1/certificates.pb.h"

namespace pinnace {
namespace {

// The time is checked at least this often, because timers stand still while a machine sleeps, and a
// certificate keeps ageing.
constexpr absl::Duration kLongestWaitToRenew = absl::Hours(1);
constexpr Backoff kRenewalRetry{absl::Milliseconds(500), kLongestWaitToRenew};

absl::StatusOr<std::string> CertificateInReply(const absl::StatusOr<std::string>& bytes) {
  if (!bytes.ok()) return bytes.status();
  v1::RenewResponse response;
  response.ParseFromString(*bytes);
  if (!IsCertificate(response.certificate())) {
    return absl::InternalError("the api-server sent no certificate");
  }
  return response.certificate();
}

}  // namespace

CertificateKeeper::Renewer CertificateKeeper::AskingServer(Executor& executor,
                                                           ChannelOptions server) {
  // The channel is opened only when a renewal is due, and is kept until the next attempt.
  const auto channel = std::make_shared<std::optional<Channel>>();
  return [&executor, server = std::move(server), channel](const std::string& certificate,
                                                          Reply<std::string> reply) {
    v1::RenewRequest request;
    request.set_certificate(certificate);
    auto on_reply = [&executor,
                     reply = std::move(reply)](absl::StatusOr<std::string> bytes) mutable {
      executor.Post([bytes = std::move(bytes), reply = std::move(reply)]() mutable {
        reply(CertificateInReply(bytes));
      });
    };
    channel->emplace(server);
    (*channel)->Call(CertificatesMethod("Renew"), request.SerializeAsString(), std::move(on_reply));
  };
}

CertificateKeeper::CertificateKeeper(Environment env, std::filesystem::path folder,
                                     std::string certificate, Renewer renew, Task on_renewed)
    : env_(env),
      folder_(std::move(folder)),
      certificate_(std::move(certificate)),
      renew_(std::move(renew)),
      on_renewed_(std::move(on_renewed)) {
  CheckAfter(absl::Seconds(1));
}

void CertificateKeeper::CheckAfter(absl::Duration delay) {
  next_check_ = env_.executor.RunAfter(delay, [this] { RenewIfDue(); });
}

void CertificateKeeper::RenewIfDue() {
  const absl::Duration time_left = RenewalTime(certificate_) - env_.clock.Now();
  if (time_left > absl::ZeroDuration()) {
    CheckAfter(std::min(time_left, kLongestWaitToRenew));
    return;
  }
  renew_(certificate_, [this](const absl::StatusOr<std::string>& renewed) {
    const absl::Status status =
        renewed.ok() ? WriteFile(folder_ / kOwnCertificateFile, *renewed) : renewed.status();
    if (status.ok()) {
      on_renewed_();
      return;
    }
    Log(LogLevel::kWarning, "cannot renew the certificate yet: ", status.message());
    ++failures_;
    CheckAfter(kRenewalRetry.After(failures_));
  });
}

}  // namespace pinnace
