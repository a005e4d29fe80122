#include <memory>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/base/files.h"
#include "libs/base/log.h"
#include "libs/rpc/component.h"
#include "services/api-server/grpc/grpc_front.h"
#include "services/api-server/https/https_server.h"
#include "services/api-server/journal/sqlite_journal.h"
#include "services/api-server/registry/registry.h"
#include "services/api-server/relay/registry_relay.h"
#include "services/api-server/rest/rest_front.h"

namespace pinnace {
namespace {

struct Flags {
  std::string data;
  std::string grpc_address;
  std::string https_address;
  std::string announce;
  RegistryOptions registry;
};

void AddFlags(Command& command, Flags& flags) {
  command.Option("--data", flags.data, "The folder for the database").Placeholder("DIR").Required();
  command
      .Option("--grpc-listen", flags.grpc_address, "Where to serve gRPC; port 0 picks a free one")
      .Placeholder("HOST:PORT")
      .Required();
  command
      .Option("--https-listen", flags.https_address, "Where to serve the Kubernetes API, if at all")
      .Placeholder("HOST:PORT");
  command.Option("--node-grace", flags.registry.node_grace,
                 "How long a node may be silent before it is unreachable (default: 4s)");
  command.Option("--eviction-delay", flags.registry.eviction_delay,
                 "How long pods then stay on it, unless they say otherwise (default: 2s)");
  command.Flag("--enable-faults", flags.registry.enable_faults,
               "Let administrators break the cluster through the Faults service");
  command
      .Option("--announce", flags.announce,
              "Once serving, write {\"grpcPort\": N, \"httpsPort\": N} here")
      .Placeholder("FILE");
}

// False if a signal came first.
bool RunUntilLoaded(EventLoop& loop, Registry& registry) {
  registry.OnReadyChange([&loop, first = true]() mutable {
    if (std::exchange(first, false)) loop.Stop();
  });
  loop.Run();
  return registry.ready();
}

absl::StatusOr<int> StartRestFront(HttpsServer& server, const std::string& address, Executor& core,
                                   Registry& registry, AgentRelay& relay) {
  auto front = std::make_unique<RestFront>(core, server.executor(), registry, relay);
  return server.Start(address, [front = std::move(front)](HttpRequest request, auto exchange) {
    front->Handle(std::move(request), std::move(exchange));
  });
}

absl::Status Serve(Process& process, const Flags& flags) {
  if (flags.registry.node_grace <= absl::ZeroDuration()) {
    return absl::InvalidArgumentError("--node-grace must be more than 0s");
  }
  if (flags.registry.eviction_delay < absl::ZeroDuration()) {
    return absl::InvalidArgumentError("--eviction-delay must not be negative");
  }
  EventLoop& loop = process.loop();
  const absl::StatusOr<std::unique_ptr<Journal>> journal = OpenSqliteJournal(loop, flags.data);
  if (!journal.ok()) return journal.status();
  Registry registry(loop.environment(), **journal, flags.registry);
  if (!RunUntilLoaded(loop, registry)) return absl::OkStatus();

  RegistryRelay relay(loop, registry, process.credentials());
  GrpcFront front(loop, registry, relay, process.credentials());
  const absl::StatusOr<int> port = front.Start(flags.grpc_address);
  if (!port.ok()) return port.status();
  Log(LogLevel::kInfo, "serving gRPC on port ", *port, " at revision ", registry.revision());
  std::string ports = absl::StrCat("\"grpcPort\": ", *port);

  HttpsServer https(process.credentials());
  if (!flags.https_address.empty()) {
    const absl::StatusOr<int> https_port =
        StartRestFront(https, flags.https_address, loop, registry, relay);
    if (!https_port.ok()) return https_port.status();
    Log(LogLevel::kInfo, "serving HTTPS on port ", *https_port);
    absl::StrAppend(&ports, ", \"httpsPort\": ", *https_port);
  }
  if (!flags.announce.empty()) {
    absl::Status status = WriteFile(flags.announce, absl::StrCat("{", ports, "}\n"), 0644,
                                    Durability::kRemadeAtStart);
    if (!status.ok()) return status;
  }
  process.Run();
}

}  // namespace
}  // namespace pinnace

int main(int argc, char** argv) {
  pinnace::Process process("api-server", "Stores the cluster's objects, and serves them.");
  pinnace::Flags flags;
  AddFlags(process.command(), flags);
  return process.Main(argc, argv, [&] { return Serve(process, flags); });
}
