#include "libs/process/component.h"

#include <optional>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/base/address.h"
#include "libs/base/log.h"
#include "libs/process/monitored_client.h"
#include "libs/process/stoppable_client.h"
#include "libs/rpc/grpc_client.h"
#include "libs/rpc/health.h"
#include "libs/rpc/server.h"

namespace pinnace {

Component::Component(const std::string& name, const std::string& summary)
    : process_(name, summary) {
  command()
      .Option("--server", server_addresses_,
              "The api-server's gRPC address, or several with commas")
      .Placeholder("HOST:PORT")
      .Required();
  command()
      .Option("--health-listen", health_address_, "Where to answer gRPC health checks")
      .Placeholder("HOST:PORT");
}

void Component::AddElectionFlag(bool& elect) {
  command().Flag("--leader-elect", elect,
                 "Be one of several, and act only while the others stand by");
}

int Component::Main(int argc, const char* const* argv, Body body) {
  return process_.Main(argc, argv, [&]() -> absl::Status {
    if (absl::Status status = CheckAddresses(server_addresses_); !status.ok()) {
      return absl::InvalidArgumentError(absl::StrCat("--server: ", status.message()));
    }
    const Credentials& credentials = process_.credentials();
    absl::StatusOr<Identity> identity = IdentityOf(credentials.own.certificate);
    if (!identity.ok()) return identity.status();
    identity_ = *std::move(identity);

    const ChannelOptions server = {.address = server_addresses_,
                                   .credentials = {.ca = credentials.ca, .own = credentials.own}};
    GrpcClient client(process_.loop(), server);
    process_.KeepCertificate(CertificateKeeper::AskingServer(process_.loop(), server));
    Log(LogLevel::kInfo, "starting, with the api-server at ", server_addresses_);
    MonitoredClient monitored(client);
    process_.SetHealthCheck([&monitored] { return monitored.connectivity(); });

    std::optional<Server> health;
    if (!health_address_.empty()) {
      const auto is_serving = [&] { return monitored.connectivity().ok() && find_problem_().ok(); };
      health.emplace(credentials);
      AddHealthService(*health, process_.loop(), is_serving, /*services=*/{},
                       [this] { return find_problem_(); });
      if (absl::StatusOr<int> port = health->Start(health_address_); !port.ok()) {
        return port.status();
      }
    }
    StoppableClient stoppable(monitored, [this] {
      Log(LogLevel::kWarning, "stopped by a fault; starting afresh, to wait until it is healed");
      process_.RestartInPlace();
    });
    return body(process_.loop().environment(), stoppable);
  });
}

}  // namespace pinnace
