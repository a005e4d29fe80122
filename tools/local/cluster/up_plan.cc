#include "tools/local/cluster/up_plan.h"

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/base/address.h"
#include "libs/contracts/etcd_url.h"
#include "libs/contracts/store_files.h"
#include "libs/object/well_known.h"
#include "tools/local/cluster/own_etcd.h"
#include "tools/local/daemon.h"

namespace pinnace::local {
namespace {

absl::Status CheckPortIsFree(int port, absl::string_view flag) {
  const int error = ProbePort(port);
  if (error != EADDRINUSE) return absl::ErrnoToStatus(error, absl::StrCat("port ", port));
  return absl::FailedPreconditionError(
      absl::StrCat("port ", port,
                   " is in use, perhaps by another cluster; stop what listens there, or pick a "
                   "free port with ",
                   flag, " 0"));
}

absl::StatusOr<int> ChoosePort(int last, std::optional<int> asked, bool serving,
                               absl::string_view flag) {
  const int port = asked.value_or(0) == 0 ? last : *asked;
  if (port == 0 || (serving && port == last)) return port;
  const absl::Status free = CheckPortIsFree(port, flag);
  if (free.ok()) return port;
  if (asked == 0) return 0;
  return free;
}

absl::StatusOr<Ports> ChoosePorts(Ports last, const UpOptions& options, bool serving) {
  const absl::StatusOr<int> grpc = ChoosePort(last.grpc, options.grpc_port, serving, "--grpc-port");
  if (!grpc.ok()) return grpc.status();
  std::optional<int> asked = options.https_port;
  if (!asked && (options.grpc_port == 0 || last.https == 0)) asked = 0;
  // A cluster that was made without HTTPS gets the usual port, if it is the usual cluster.
  const bool gains_default = last.https == 0 && !options.https_port && *grpc == kDefaultGrpcPort;
  const absl::StatusOr<int> https = ChoosePort(gains_default ? kDefaultHttpsPort : last.https,
                                               asked, serving && !gains_default, "--https-port");
  if (!https.ok()) return https.status();
  if (*grpc != 0 && *grpc == *https) {
    return absl::InvalidArgumentError(
        absl::StrCat("--grpc-port and --https-port must differ, but both are ", *grpc));
  }
  return Ports{*grpc, *https};
}

absl::StatusOr<EtcdSettings> ChooseEtcd(const EtcdSettings& last, const UpOptions& options,
                                        bool is_new) {
  const bool own = is_new ? options.ha && options.store.empty() : !last.client_ports.empty();
  const bool users = is_new ? !options.store.empty() : !own && !last.url.empty();
  if ((!users && !options.store.empty()) || (!users && !own && options.ha)) {
    return absl::FailedPreconditionError(
        "a cluster keeps the store that it began with. To move it, run `pinnace snapshot save "
        "FILE`, "
        "start a new cluster with these flags and another --dir, and run `pinnace snapshot restore "
        "FILE` there");
  }
  if (!users && !options.etcd_credentials.empty()) {
    return absl::InvalidArgumentError("--etcd-credentials is for --store");
  }
  if (!own && !options.etcd_program.empty()) {
    return absl::InvalidArgumentError("--etcd is for --ha without --store");
  }
  if (own) return PlanOwnEtcd(last, options.etcd_program);

  EtcdSettings etcd = last;
  if (!options.store.empty()) {
    if (absl::Status status = EtcdUrl::Parse(options.store).status(); !status.ok()) return status;
    etcd.url = options.store;
  }
  if (std::error_code ignored; !options.etcd_credentials.empty()) {
    etcd.credentials = std::filesystem::absolute(options.etcd_credentials, ignored);
  }
  return etcd;
}

// A cluster on etcd would never look at a database that was copied in.
absl::Status CheckNoDatabaseIsIgnored(const ClusterFolder& folder, const EtcdSettings& etcd) {
  const std::filesystem::path database = folder.data() / kDatabaseFile;
  std::error_code ignored;
  if (etcd.url.empty() || !std::filesystem::exists(database, ignored)) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "a cluster on etcd (--ha or --store) would ignore ", database.string(),
      "\nMove that file to data/ of a new folder. To bring its objects here, run `pinnace up` and "
      "`pinnace snapshot save FILE` with that folder as --dir, then start this cluster and run "
      "`pinnace snapshot restore FILE`."));
}

}  // namespace

absl::StatusOr<UpReport> PlanUp(const ClusterFolder& folder, const UpOptions& options) {
  const Ports first = {
      .grpc = options.grpc_port.value_or(kDefaultGrpcPort),
      .https = options.https_port.value_or(options.grpc_port == 0 ? 0 : kDefaultHttpsPort)};
  UpReport plan{.settings = {.ports = first}, .created = !folder.HasCluster()};
  if (!plan.created) {
    absl::StatusOr<Settings> stored = folder.Load();
    if (!stored.ok()) return stored.status();
    plan.settings = *std::move(stored);
  }
  Settings& settings = plan.settings;
  const bool serving = Daemon(folder.path(), kApiServerName).Pid().has_value();
  const absl::StatusOr<Ports> ports = ChoosePorts(settings.ports, options, serving);
  if (!ports.ok()) return ports.status();
  const Timings timings = {options.node_grace.value_or(settings.timings.node_grace),
                           options.eviction_delay.value_or(settings.timings.eviction_delay)};
  const absl::StatusOr<EtcdSettings> etcd = ChooseEtcd(settings.etcd, options, plan.created);
  if (!etcd.ok()) return etcd.status();
  if (absl::Status status = CheckNoDatabaseIsIgnored(folder, *etcd); !status.ok()) return status;
  const Reporting reporting = {options.metrics.value_or(settings.reporting.metrics),
                               options.json_logs.value_or(settings.reporting.json_logs)};
  const bool gains_seconds = options.ha && !settings.second_ports;
  plan.reconfigured =
      !plan.created && (gains_seconds || *etcd != settings.etcd || *ports != settings.ports ||
                        (serving && ports->https == 0) || timings != settings.timings ||
                        reporting != settings.reporting);
  settings.ports = *ports;
  settings.etcd = *etcd;
  if (gains_seconds) {
    const std::vector<int> free = FreePorts(2);
    settings.second_ports = {free[0], free[1]};
  }
  settings.timings = timings;
  settings.reporting = reporting;
  settings.scheduler_config = options.scheduler_config.value_or(settings.scheduler_config);
  plan.removed_nodes = settings.Resize(
      options.nodes.value_or(plan.created ? kDefaultNodeCount : settings.node_count));
  if (plan.created) {
    settings.AddNodes(options.named_nodes);
    settings.awaits_store = true;
  }
  return plan;
}

}  // namespace pinnace::local
