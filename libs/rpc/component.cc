#include "libs/rpc/component.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>

#include "libs/base/address.h"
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

// Asio's would outlive an exec, and keep the ports.
void CloseSocketsOnExec() {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    int file = 0;
    if (absl::SimpleAtoi(entry.path().filename().string(), &file) && file > STDERR_FILENO &&
        entry.is_socket(ignored)) {
      fcntl(file, F_SETFD, FD_CLOEXEC);
    }
  }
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
  arguments_.assign(argv, argv + argc);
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
  before_leaving_();
  std::fflush(nullptr);
  std::_Exit(EXIT_SUCCESS);
}

void Process::StartAfresh() {
  before_leaving_();
  std::fflush(nullptr);
  CloseSocketsOnExec();
  std::vector<char*> argv;
  for (std::string& argument : arguments_) argv.push_back(argument.data());
  argv.push_back(nullptr);
  execvp(argv[0], argv.data());
  Die(absl::ErrnoToStatus(errno, "cannot start afresh").message());
}

void Process::ChangeFlag(const std::string& flag, const std::string& value) {
  for (size_t i = 1; i < arguments_.size(); ++i) {
    if (arguments_[i - 1] == flag) arguments_[i] = value;
    if (absl::StartsWith(arguments_[i], flag + "=")) arguments_[i] = absl::StrCat(flag, "=", value);
  }
}

void Process::KeepCertificate(CertificateKeeper::Renewer renew) {
  keeper_.emplace(loop_.environment(), credentials_folder_, credentials_.own.certificate,
                  std::move(renew), [this] {
                    Log(LogLevel::kInfo, "renewed the certificate; starting afresh to use it");
                    StartAfresh();
                  });
}

Component::Component(const std::string& name, const std::string& summary)
    : process_(name, summary) {
  command()
      .Option("--server", server_address_, "The api-server's gRPC address, or several with commas")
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
    if (absl::Status status = CheckAddresses(server_address_); !status.ok()) {
      return absl::InvalidArgumentError(absl::StrCat("--server: ", status.message()));
    }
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
    const ChannelOptions server = {.address = server_address_,
                                   .credentials = {.ca = credentials.ca, .own = credentials.own}};
    GrpcClient client(process_.loop(), server);
    process_.KeepCertificate(CertificateKeeper::AskingServer(process_.loop(), server));
    Log(LogLevel::kInfo, "starting, with the api-server at ", server_address_);
    StoppableClient stoppable(client, [this] {
      Log(LogLevel::kWarning, "stopped by a fault; starting afresh, to wait until it is healed");
      process_.StartAfresh();
    });
    return body(process_.loop().environment(), stoppable);
  });
}

}  // namespace pinnace
