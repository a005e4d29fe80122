#include "tools/local/cluster/own_etcd.h"

#include <unistd.h>

#include <cstdlib>
#include <system_error>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "libs/base/address.h"

namespace pinnace::local {
namespace {

// Returns the absolute path of a program, found as a shell would find it, or empty if there is
// none.
std::string FindProgram(const std::string& name) {
  std::vector<std::string> folders = {""};
  if (const char* path = std::getenv("PATH"); path != nullptr && !absl::StrContains(name, '/')) {
    folders = absl::StrSplit(path, ':');
  }
  for (const std::string& folder : folders) {
    std::error_code ignored;
    const std::filesystem::path program =
        std::filesystem::absolute(std::filesystem::path(folder) / name, ignored);
    if (std::filesystem::is_regular_file(program, ignored) && access(program.c_str(), X_OK) == 0) {
      return program;
    }
  }
  return "";
}

std::string LoopbackUrl(int port) { return "https://" + LoopbackAddress(port); }

}  // namespace

absl::StatusOr<EtcdSettings> PlanOwnEtcd(const EtcdSettings& previous, const std::string& program,
                                         const Ports& api_server_ports) {
  std::string wanted = program;
  if (wanted.empty()) wanted = previous.program;
  if (wanted.empty()) wanted = "etcd";
  EtcdSettings etcd = previous;
  etcd.program = FindProgram(wanted);
  if (etcd.program.empty()) {
    return absl::FailedPreconditionError(absl::StrCat(
        "--ha needs etcd 3.4 or later, and there is no program \"", wanted,
        "\". Install it (`apt install etcd-server`; in a checkout, `make up ARGS=--ha` fetches "
        "it), name it with --etcd PROGRAM, or name a running one with --store etcd://HOST:PORT"));
  }
  if (!etcd.client_ports.empty()) return etcd;
  const std::vector<int> ports =
      FreePorts(size_t{2} * kEtcdMembers, {api_server_ports.grpc, api_server_ports.https});
  etcd.client_ports.assign(ports.begin(), ports.begin() + kEtcdMembers);
  etcd.peer_ports.assign(ports.begin() + kEtcdMembers, ports.end());
  etcd.url = "etcd://127.0.0.1:" + absl::StrJoin(etcd.client_ports, ",127.0.0.1:");
  return etcd;
}

std::vector<std::string> EtcdCommand(const EtcdSettings& etcd, size_t member,
                                     const std::filesystem::path& data,
                                     const std::filesystem::path& credentials) {
  std::vector<std::string> peers(etcd.peer_ports.size());
  for (size_t i = 0; i < peers.size(); ++i) {
    peers[i] = EtcdMemberName(i) + "=" + LoopbackUrl(etcd.peer_ports[i]);
  }
  const std::string client = LoopbackUrl(etcd.client_ports[member]);
  const std::string peer = LoopbackUrl(etcd.peer_ports[member]);
  std::vector<std::string> command = {
      etcd.program, "--name=" + EtcdMemberName(member), "--data-dir=" + data.string(),
      "--listen-client-urls=" + client, "--advertise-client-urls=" + client,
      "--listen-peer-urls=" + peer, "--initial-advertise-peer-urls=" + peer,
      "--initial-cluster=" + absl::StrJoin(peers, ","),
      // docs/operations.md gives the reasons for these four flags.
      "--heartbeat-interval=50", "--election-timeout=500", "--pre-vote", "--snapshot-count=5000"};
  // Clients and peers have the same four TLS flags, with different prefixes.
  for (const std::string prefix : {"--", "--peer-"}) {
    command.insert(command.end(), {prefix + "client-cert-auth",
                                   prefix + "trusted-ca-file=" + (credentials / "ca.crt").string(),
                                   prefix + "cert-file=" + (credentials / "tls.crt").string(),
                                   prefix + "key-file=" + (credentials / "tls.key").string()});
  }
  return command;
}

}  // namespace pinnace::local
