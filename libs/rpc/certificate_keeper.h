#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "libs/base/environment.h"
#include "libs/client/client.h"
#include "libs/rpc/channel.h"

namespace pinnace {

inline constexpr char kCertificatesService[] = "pinnace.v1.Certificates";

// Returns the full name of a method of the Certificates service.
inline std::string CertificatesMethod(const std::string& name) {
  return "/" + std::string(kCertificatesService) + "/" + name;
}

// Renews a process's certificate in its folder when two thirds of its life have passed. A failure
// is logged, and tried again.
class CertificateKeeper {
 public:
  // Obtains a renewed certificate in place of the given one, and replies on the executor.
  using Renewer = std::function<void(const std::string& certificate, Reply<std::string>)>;

  // Returns a Renewer that asks the api-server. `executor` must outlive the result.
  static Renewer AskingServer(Executor& executor, ChannelOptions server);

  // `on_renewed` runs once the new certificate is in `folder`. The keeper then does no more.
  CertificateKeeper(Environment env, std::filesystem::path folder, std::string certificate,
                    Renewer renew, Task on_renewed);

 private:
  void CheckAfter(absl::Duration delay);
  void RenewIfDue();

  Environment env_;
  const std::filesystem::path folder_;
  const std::string certificate_;
  const Renewer renew_;
  Task on_renewed_;
  int failures_ = 0;  // How many attempts to renew have failed.
  Timer next_check_;
};

}  // namespace pinnace
