#include "tools/local/connection_advice.h"

#include <optional>
#include <string>
#include <system_error>

#include <absl/strings/str_cat.h>

#include "libs/base/process_probe.h"
#include "libs/faults/faults.h"
#include "libs/object/errors.h"
#include "libs/object/well_known.h"
#include "libs/rpc/cluster_wire.h"
#include "libs/rpc/transport_failure.h"
#include "tools/local/client_files.h"
#include "tools/local/daemon.h"
#include "tools/local/folder_path.h"
#include "tools/local/settings.h"

namespace pinnace::local {
namespace {

constexpr absl::Duration kTimeToDiagnose = absl::Seconds(2);

// Returns advice about a local api-server that does not answer, or nothing if it is not running.
std::optional<std::string> AdviceIfRunning(const std::filesystem::path& folder,
                                           const std::string& name) {
  const Daemon server(folder, name);
  const std::optional<pid_t> pid = server.Pid();
  if (!pid) return std::nullopt;
  if (server.IsPaused()) {
    return absl::StrCat("a signal has paused it, and `kill -CONT ", *pid, "` lets it go on");
  }
  const absl::Status self_report = ProbeProcess(*pid, kTimeToDiagnose);
  if (absl::IsUnavailable(self_report)) return absl::StrCat("it runs, but ", self_report.message());
  return absl::StrCat("it runs, so see `", ProgramFor(folder), " status` and ",
                      server.log().string());
}

std::string AdviceForNoAnswer(const std::filesystem::path& folder) {
  std::error_code ignored;
  if (std::filesystem::exists(folder / kComposeMarkFile, ignored)) {
    return "if `docker compose ps` does not list it, start it with `docker compose up`";
  }
  if (!std::filesystem::exists(folder / kSettingsFile, ignored)) return "check that it runs";
  for (const std::string& name : {std::string(kApiServerName), SecondOf(kApiServerName)}) {
    if (std::optional<std::string> advice = AdviceIfRunning(folder, name)) return *advice;
  }
  return absl::StrCat("start it with `", ProgramFor(folder), " up`");
}

}  // namespace

absl::Status ProbeApiServer(Channel& channel) {
  const twin::GetRequest request = ToTwin(kinds::kNamespace, {.name = kSystemNamespace});
  const absl::Status status =
      channel.CallAndWait(ClusterMethod("Get"), request.SerializeAsString()).status();
  const bool is_injected_fault = DetailsOf(status).kind == kFaultKind;
  return is_injected_fault ? absl::OkStatus() : status;
}

absl::Status ProbeApiServer(const ChannelOptions& options) {
  Channel channel(options);
  return ProbeApiServer(channel);
}

absl::Status ExplainFailedCall(const absl::Status& failure, const std::filesystem::path& folder,
                               const ChannelOptions& options) {
  const TransportFailure transport = TransportFailureOf(failure);
  if (transport == TransportFailure::kNone) return failure;
  std::string details(failure.message());
  if (transport == TransportFailure::kInterrupted) {
    // An api-server that closed this connection may be able to say why on a new connection.
    ChannelOptions probe_options = options;
    probe_options.timeout = kTimeToDiagnose;
    const absl::Status probe = ProbeApiServer(probe_options);
    if (TransportFailureOf(probe) == TransportFailure::kNone) {
      const absl::string_view state = probe.ok() ? "the api-server serves now" : probe.message();
      return {failure.code(), absl::StrCat("the call got no answer (", details,
                                           "), so check whether any change was made; ", state)};
    }
    absl::StrAppend(&details, "; any change may or may not have been made");
  }
  return {failure.code(), absl::StrCat("the api-server at ", options.address, " does not answer; ",
                                       AdviceForNoAnswer(folder), " (", details, ")")};
}

}  // namespace pinnace::local
