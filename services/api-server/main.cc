#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>
#include <utility>

#include <absl/functional/function_ref.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "libs/base/address.h"
#include "libs/base/files.h"
#include "libs/base/log.h"
#include "libs/base/output_file.h"
#include "libs/base/text.h"
#include "libs/base/worker_pool.h"
#include "libs/contracts/server_errors.h"
#include "libs/contracts/store_files.h"
#include "libs/process/process.h"
#include "services/api-server/grpc/grpc_front.h"
#include "services/api-server/hooks/https_hooks.h"
#include "services/api-server/https/https_server.h"
#include "services/api-server/journal/etcd/etcd_journal.h"
#include "services/api-server/journal/null_journal.h"
#include "services/api-server/journal/sqlite/sqlite_journal.h"
#include "services/api-server/registry/registry.h"
#include "services/api-server/relay/registry_relay.h"
#include "services/api-server/rest/rest_front.h"
#include "services/api-server/switchboard/threaded_switchboard.h"

namespace pinnace::api_server {
namespace {

struct Flags {
  std::string data;
  std::string store;
  std::string etcd_credentials;
  std::string advertise_host;
  std::string grpc_address;
  std::string https_address;
  std::string announce;
  RegistryOptions registry;
};

void AddFlags(Command& command, Flags& flags) {
  command.Option("--data", flags.data, "The folder for an SQLite database").Placeholder("DIR");
  command
      .Option("--store", flags.store,
              "Or else etcd://HOST:PORT[,...][/PREFIX], which several api-servers can share; or "
              "memory, which keeps nothing")
      .Placeholder("STORE");
  command
      .Option("--etcd-credentials", flags.etcd_credentials,
              "A folder with ca.crt, tls.crt and tls.key, for TLS to etcd")
      .Placeholder("DIR");
  command
      .Option(
          "--advertise-host", flags.advertise_host,
          "The host at which the other api-servers reach this one (default: that of --grpc-listen)")
      .Placeholder("HOST");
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

// Returns guard options that end the process when its store is refused, which on etcd may
// happen at any change of leader. `journal` may be set later, before the loop runs.
GuardOptions GuardFor(Process& process, const std::unique_ptr<Journal>& journal) {
  const auto exit_with = [&journal](const absl::Status& error) {
    journal->Resign();
    absl::FPrintF(stderr, "%s%s\n", kErrorPrefix, Printable(error.message()));
    std::fflush(nullptr);
    std::_Exit(EXIT_FAILURE);
  };
  return {.folder = process.credentials_folder(),
          .on_refusal = [&process, exit_with](const absl::Status& error) {
            process.loop().Post([exit_with, error] { exit_with(error); });
          }};
}

// The registry, with the threads that do its slow work and the connections that it makes. None of
// those is started before it is needed.
struct Core {
  Core(Process& process, Journal& journal, const RegistryOptions& options)
      : relay(process.loop(), registry, process.credentials()),
        hooks(process.loop().environment(), registry, relay),
        registry(process.loop().environment(), journal, WithThreads(options)) {}

  RegistryOptions WithThreads(RegistryOptions options) {
    options.hooks = &hooks;
    options.post_to_worker = [this](Task task) { workers.Post(std::move(task)); };
    return options;
  }

  WorkerPool workers;
  RegistryRelay relay;
  HttpsHooks hooks;
  Registry registry;
};

// Runs the loop until the registry has loaded its state. Returns false if a signal came first.
bool RunUntilLoaded(EventLoop& loop, Registry& registry) {
  registry.OnReadyChange([&loop, is_first_change = true]() mutable {
    if (is_first_change) loop.Stop();
    is_first_change = false;
  });
  loop.Run();
  return registry.ready();
}

absl::StatusOr<int> StartRestFront(HttpsServer& server, const std::string& address,
                                   Process& process, Core& core) {
  auto front = std::make_unique<RestFront>(process.loop().environment(), server.executor(),
                                           core.registry, core.relay, process.credentials());
  return server.Start(address, [front = std::move(front)](HttpRequest request, auto exchange) {
    front->Handle(std::move(request), std::move(exchange));
  });
}

absl::Status CheckFlags(const Flags& flags) {
  if (flags.registry.node_grace <= absl::ZeroDuration()) {
    return absl::InvalidArgumentError("--node-grace must be more than 0s");
  }
  if (flags.registry.eviction_delay < absl::ZeroDuration()) {
    return absl::InvalidArgumentError("--eviction-delay must not be negative");
  }
  if (flags.data.empty() == flags.store.empty()) {
    return absl::InvalidArgumentError(
        "give either --data DIR, for SQLite, or --store etcd://... or --store memory");
  }
  return absl::OkStatus();
}

struct FrontPorts {
  int grpc = 0;
  int https = 0;  // 0 if HTTPS is not served.
};

std::string HostOf(const std::string& address) {
  return TcpAddress::Parse(address).value_or(TcpAddress()).host;
}

std::string WithPort(const std::string& address, int port) {
  return TcpAddress{HostOf(address), port}.ToString();
}

// Logs the ports that clients are to use, and writes them to the file of --announce. The flags are
// changed to these ports, so that a restart in place keeps a port that the system picked.
absl::Status AnnouncePorts(Process& process, const Flags& flags, FrontPorts ports) {
  Log(LogLevel::kInfo, "serving gRPC on port ", ports.grpc);
  process.ChangeFlag("--grpc-listen", WithPort(flags.grpc_address, ports.grpc));
  std::string announcement = absl::StrCat("\"grpcPort\": ", ports.grpc);
  if (ports.https != 0) {
    Log(LogLevel::kInfo, "serving HTTPS on port ", ports.https);
    process.ChangeFlag("--https-listen", WithPort(flags.https_address, ports.https));
    absl::StrAppend(&announcement, ", \"httpsPort\": ", ports.https);
  }
  if (flags.announce.empty()) return absl::OkStatus();
  return WriteOutput(flags.announce, absl::StrCat("{", announcement, "}\n"), 0644,
                     Durability::kRemadeAtStart);
}

// Starts the fronts at `listen`, and serves until the process ends. `on_listening` is given the
// fronts' own ports, and returns the ports that clients are to use.
absl::Status ServeFronts(Process& process, const Flags& flags, Core& core,
                         const ApiServerAddresses& listen,
                         absl::FunctionRef<FrontPorts(FrontPorts)> on_listening) {
  EventLoop& loop = process.loop();
  const Credentials& credentials = process.credentials();
  GrpcFront front(loop.environment(), core.registry, core.relay, credentials);
  const absl::StatusOr<int> grpc_port = front.Start(listen.grpc);
  if (!grpc_port.ok()) return grpc_port.status();
  HttpsServer https(credentials);
  const absl::StatusOr<int> https_port =
      flags.https_address.empty() ? 0 : StartRestFront(https, listen.https, process, core);
  if (!https_port.ok()) return https_port.status();

  const FrontPorts public_ports = on_listening({*grpc_port, *https_port});
  if (absl::Status status = AnnouncePorts(process, flags, public_ports); !status.ok()) {
    return status;
  }
  // A renewed certificate takes a restart, which would lose a store in memory.
  if (flags.store != kMemoryStore) {
    process.KeepCertificate(
        [&credentials](const std::string& certificate, Reply<std::string> reply) {
          reply(RenewCertificate({credentials.ca, credentials.ca_key}, certificate));
        });
  }
  process.Run();
}

// Serves from a journal that no other api-server shares.
absl::Status ServeAlone(Process& process, const Flags& flags, Journal& journal) {
  Core core(process, journal, flags.registry);
  if (!RunUntilLoaded(process.loop(), core.registry)) return absl::OkStatus();
  return ServeFronts(process, flags, core, {flags.grpc_address, flags.https_address},
                     [](FrontPorts ports) { return ports; });
}

absl::Status ServeFromMemory(Process& process, const Flags& flags) {
  Log(LogLevel::kInfo, "the store is in memory, so the objects end with this process");
  NullJournal journal(process.loop().environment());
  return ServeAlone(process, flags, journal);
}

absl::Status ServeFromSqlite(Process& process, const Flags& flags) {
  EventLoop& loop = process.loop();
  std::unique_ptr<Journal> journal;
  absl::StatusOr<std::unique_ptr<Journal>> opened =
      OpenSqliteJournal(loop, flags.data, {.guard = GuardFor(process, journal)});
  if (!opened.ok()) return opened.status();
  journal = *std::move(opened);
  process.BeforeExit([&journal] { journal->Resign(); });
  return ServeAlone(process, flags, *journal);
}

// Several api-servers share an etcd, and one of them is active. The public ports therefore belong
// to switchboards, which pass each connection to the active one. The fronts listen on loopback.
absl::Status ServeFromEtcd(Process& process, const Flags& flags) {
  const absl::StatusOr<EtcdUrl> url = EtcdUrl::Parse(flags.store);
  if (!url.ok()) return url.status();
  const absl::StatusOr<Credentials> credentials =
      flags.etcd_credentials.empty() ? Credentials() : ReadCredentials(flags.etcd_credentials);
  if (!credentials.ok()) return credentials.status();

  ThreadedSwitchboard grpc_switchboard;
  ThreadedSwitchboard https_switchboard;
  const absl::StatusOr<int> grpc_port = grpc_switchboard.Start(flags.grpc_address);
  if (!grpc_port.ok()) return grpc_port.status();
  const absl::StatusOr<int> https_port =
      flags.https_address.empty() ? 0 : https_switchboard.Start(flags.https_address);
  if (!https_port.ok()) return https_port.status();
  const std::string host =
      flags.advertise_host.empty() ? HostOf(flags.grpc_address) : flags.advertise_host;
  if (host == "0.0.0.0" || host == "::") {
    return absl::InvalidArgumentError(
        "say with --advertise-host at which host the other api-servers reach this one");
  }

  const bool serves_https = *https_port != 0;
  const ApiServerAddresses own_addresses = {
      .grpc = TcpAddress{host, *grpc_port}.ToString(),
      .https = serves_https ? TcpAddress{host, *https_port}.ToString() : ""};
  const auto on_active_peer = [&](const ApiServerAddresses& peer) {
    grpc_switchboard.SetActivePeer(peer.grpc);
    if (serves_https) https_switchboard.SetActivePeer(peer.https);
  };
  std::unique_ptr<Journal> journal;
  journal = OpenEtcdJournal(process.loop(), {.url = *url,
                                             .credentials = *credentials,
                                             .own = own_addresses,
                                             .on_rival = on_active_peer,
                                             .guard = GuardFor(process, journal),
                                             .metrics = &process.loop().environment().metrics});
  process.BeforeExit([&journal] { journal->Resign(); });
  Core core(process, *journal, flags.registry);
  core.registry.OnReadyChange([&] {
    grpc_switchboard.OnBecameActive();
    https_switchboard.OnBecameActive();
  });
  const std::string loopback = "127.0.0.1:0";
  return ServeFronts(process, flags, core, {loopback, loopback}, [&](FrontPorts own) {
    grpc_switchboard.SetOwnFront(WithPort(loopback, own.grpc));
    https_switchboard.SetOwnFront(WithPort(loopback, own.https));
    return FrontPorts{*grpc_port, *https_port};
  });
}

absl::Status Serve(Process& process, const Flags& flags) {
  if (absl::Status status = CheckFlags(flags); !status.ok()) return status;
  if (flags.store == kMemoryStore) return ServeFromMemory(process, flags);
  return flags.store.empty() ? ServeFromSqlite(process, flags) : ServeFromEtcd(process, flags);
}

}  // namespace
}  // namespace pinnace::api_server

int main(int argc, char** argv) {
  pinnace::Process process("api-server", "Stores the cluster's objects, and serves them.");
  pinnace::api_server::Flags flags;
  AddFlags(process.command(), flags);
  return process.Main(argc, argv, [&] { return Serve(process, flags); });
}
