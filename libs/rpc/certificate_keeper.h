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

inline std::string CertificatesMethod(const std::string& name) {
  return "/" + std::string(kCertificatesService) + "/" + name;
}

// Renews a process's certificate in its folder when two thirds of its life have passed. A failure
// is logged, and tried again.
class CertificateKeeper {
 public:
  // Gives a certificate's successor, on the executor.
  using Renewer = std::function<void(const std::string& certificate, Reply<std::string>)>;

  // Asks the api-server. `executor` must outlive what this returns.
  static Renewer AskingServer(Executor& executor, ChannelOptions server);

  CertificateKeeper(Environment env, std::filesystem::path folder, std::string certificate,
                    Renewer renew, Task on_renewed);

 private:
  void Check();

  Environment env_;
  const std::filesystem::path folder_;
  const std::string certificate_;
  const Renewer renew_;
  Task on_renewed_;
  int failures_ = 0;
  Timer next_check_;
};

}  // namespace pinnace
