#include "libs/rpc/component.h"

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <utility>

#include "libs/base/log.h"
#include "libs/rpc/grpc_client.h"
#include "libs/rpc/health.h"
#include "libs/rpc/server.h"
#include "libs/rpc/stoppable_client.h"

namespace pinnace {
namespace {

LogLevel LevelNamed(const std::string& name) {
  if (name == "debug") return LogLevel::kDebug;
  if (name == "warning") return LogLevel::kWarning;
  return name == "error" ? LogLevel::kError : LogLevel::kInfo;
}

// Loses all that is in memory, as a crash would, but needs nobody to start the process again.
[[noreturn]] void StartAfresh(const char* const* argv) {
  Log(LogLevel::kWarning, "stopped by a fault; starting afresh, to wait until it is healed");
  std::fflush(nullptr);
  execvp(argv[0], const_cast<char* const*>(argv));
  Die(absl::ErrnoToStatus(errno, "cannot start afresh").message());
}

}  // namespace

Process::Process(const std::string& name, const std::string& summary)
    : name_(name), command_("pinnace-" + name, summary) {
  command_.Option("--credentials", credentials_folder_, "The folder with ca.crt, tls.crt, tls.key")
      .Placeholder("DIR")
      .Required();
  command_.Option("--log-level", log_level_, "The least that is logged (default: info)")
      .OneOf({"debug", "info", "warning", "error"});
}

int Process::Main(int argc, const char* const* argv, std::function<absl::Status()> body) {
  command_.OnRun([this, body = std::move(body)]() -> absl::Status {
    StartLogging(name_, LevelNamed(log_level_));
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    loop_.StopOnSignals();
    absl::StatusOr<Credentials> credentials = ReadCredentials(credentials_folder_);
    if (!credentials.ok()) return credentials.status();
    credentials_ = *std::move(credentials);
    return body();
  });
  return command_.Main(argc, argv);
}

void Process::Run() {
  loop_.Run();
  Log(LogLevel::kInfo, "stopping");
  std::fflush(nullptr);
  std::_Exit(EXIT_SUCCESS);
}

Component::Component(const std::string& name, const std::string& summary)
    : process_(name, summary) {
  command()
      .Option("--server", server_address_, "The api-server's gRPC address")
      .Placeholder("HOST:PORT")
      .Required();
  command()
      .Option("--health-listen", health_address_, "Where to answer gRPC health checks")
      .Placeholder("HOST:PORT");
}

int Component::Main(int argc, const char* const* argv, Body body) {
  return process_.Main(argc, argv, [&]() -> absl::Status {
    const Credentials& credentials = process_.credentials();
    absl::StatusOr<Identity> identity = IdentityOf(credentials.own.certificate);
    if (!identity.ok()) return identity.status();
    identity_ = *std::move(identity);

    std::optional<Server> health;
    if (!health_address_.empty()) {
      AddHealthService(health.emplace(credentials), process_.loop());
      if (absl::StatusOr<int> port = health->Start(health_address_); !port.ok()) {
        return port.status();
      }
    }
    GrpcClient client(process_.loop(),
                      {.address = server_address_,
                       .credentials = {.ca = credentials.ca, .own = credentials.own}});
    Log(LogLevel::kInfo, "starting, with the api-server at ", server_address_);
    StoppableClient stoppable(client, [argv] { StartAfresh(argv); });
    return body(process_.loop().environment(), stoppable);
  });
}

}  // namespace pinnace
