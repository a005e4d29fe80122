#include "services/kubelet-agent/network/dns_publisher.h"

#include <csignal>
#include <functional>
#include <set>
#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/substitute.h>

#include "libs/base/files.h"
#include "libs/base/subprocess.h"
#include "libs/object/well_known.h"

namespace pinnace::kubelet_agent {
namespace {

constexpr char kDnsFolder[] = "/run/pinnace/dns/";
constexpr absl::Duration kDnsRecheck = absl::Seconds(30);
constexpr size_t kMaxOutsideNames = 100;  // Each name costs a process per recheck.

// Each new second dnsmasq alternates between the even port and the odd one.
constexpr int kEvenPort = 10052;
int OtherPort(int port) { return port ^ 1; }

constexpr char kFirstServer[] = "dnsmasq";
std::string SecondServer(int port) { return absl::StrCat("second-", port); }

// $0 is the folder, $1 the server's name, $2 its port, and $3 the cluster's domain.
constexpr char kSecondSettings[] = R"(listen-address=127.0.0.1
port=$2
bind-interfaces
pid-file=$0$1.pid
no-resolv
no-hosts
addn-hosts=$0hosts
addn-hosts=$0outside-hosts
local=/$3/
local-ttl=5
)";

absl::Status WriteDnsFile(absl::string_view name, absl::string_view content) {
  return WriteFile(absl::StrCat(kDnsFolder, name), content, 0644, Durability::kRemadeAtStart);
}

// Sends a signal to the dnsmasq of that name, and returns whether it is running. One that is not
// will read its files when it starts.
bool SignalServer(absl::string_view server, int signal) {
  const absl::StatusOr<std::string> text = ReadFile(absl::StrCat(kDnsFolder, server, ".pid"));
  pid_t pid = 0;
  if (!text.ok() || !absl::SimpleAtoi(*text, &pid) || pid <= 0) return false;
  // The file outlives the process, whose number may have gone to another.
  const absl::StatusOr<std::string> command = ReadFile(absl::StrCat("/proc/", pid, "/cmdline"));
  const std::string settings = absl::StrCat("/", server, ".conf");
  if (!command.ok() || !absl::StrContains(*command, settings)) return false;
  return kill(pid, signal) == 0;
}

bool IsServerRunning(absl::string_view server) { return SignalServer(server, /*signal=*/0); }

}  // namespace

DnsPublisher::DnsPublisher(EventLoop& loop)
    : loop_(loop),
      second_port_(IsServerRunning(SecondServer(kEvenPort)) ? kEvenPort : OtherPort(kEvenPort)),
      files_(loop, "publish DNS records", kDnsRecheck,
             std::bind_front(&DnsPublisher::Apply, this)) {}

absl::Status DnsPublisher::CheckServer() {
  if (IsServerRunning(kFirstServer)) return absl::OkStatus();
  return absl::UnavailableError(
      "the pods' DNS server is not running; start pinnace-dns.service, or dnsmasq with Pinnace's "
      "dnsmasq.conf");
}

DnsPublisher::OutsideName::OutsideName(DnsPublisher& publisher)
    : lookups(publisher.loop_, "look up an externalName", kDnsRecheck,
              std::bind_front(&DnsPublisher::LookUp, &publisher, std::ref(*this))) {}

void DnsPublisher::SetDesired(DnsRecords records) {
  records_ = std::move(records);
  std::erase_if(outside_, [this](const auto& entry) {
    return !records_.outside_names.contains(entry.first);
  });
  for (const std::string& name : records_.outside_names) {
    if (outside_.size() == kMaxOutsideNames) break;
    OutsideName& outside = outside_.try_emplace(name, *this).first->second;
    outside.lookups.SetDesired(name);
  }
  UpdateDesiredFiles();
}

void DnsPublisher::LookUp(OutsideName& outside, const std::string& name, OnApplied done) {
  auto on_exit = [this, &outside, name,
                  done = std::move(done)](const absl::StatusOr<std::string>& output) mutable {
    if (!output.ok()) {
      done(absl::NotFoundError(name + " has no IPv4 address"));
      return;
    }
    std::set<Ipv4Address> addresses;
    for (const absl::string_view word : absl::StrSplit(*output, absl::ByAnyChar(" \n"))) {
      if (const auto address = Ipv4Address::Parse(word)) addresses.insert(*address);
    }
    outside.hosts.clear();
    for (const Ipv4Address address : addresses) {
      absl::StrAppend(&outside.hosts, address.ToString(), " ", name, "\n");
    }
    UpdateDesiredFiles();
    done(absl::OkStatus());
  };
  // The final dot keeps the node's search domains from being tried.
  outside.program = RunProgram(loop_, {"getent", "ahostsv4", name + "."}, "", std::move(on_exit));
}

void DnsPublisher::UpdateDesiredFiles() {
  Files files{.records = records_};
  for (const auto& [name, outside] : outside_) files.outside_hosts += outside.hosts;
  files_.SetDesired(std::move(files));
}

void DnsPublisher::Apply(const Files& files, OnApplied done) {
  absl::Status written = WriteDnsFile("hosts", files.records.hosts);
  written.Update(WriteDnsFile("outside-hosts", files.outside_hosts));
  if (!written.ok()) {
    done(written);
    return;
  }

  const bool second_runs = SignalServer(SecondServer(second_port_), SIGHUP);
  if (second_runs && second_settings_ == files.records.settings) {
    done(ForwardToSecond(files.records));
    return;
  }
  SignalServer(kFirstServer, SIGHUP);  // New addresses need not wait for the second dnsmasq.
  StartSecond(files.records, std::move(done));
}

void DnsPublisher::StartSecond(const DnsRecords& records, OnApplied done) {
  const int port = OtherPort(second_port_);
  const std::string server = SecondServer(port);
  // An agent that died during a handover may have left a server on that port.
  SignalServer(server, SIGTERM);
  const absl::Status written =
      WriteDnsFile(server + ".conf",
                   absl::Substitute(kSecondSettings, kDnsFolder, server, port, kClusterDomain) +
                       records.settings);
  if (!written.ok()) {
    done(written);
    return;
  }

  auto on_exit = [this, port, &records,
                  done = std::move(done)](const absl::StatusOr<std::string>& output) mutable {
    if (!output.ok()) {
      done(output.status());
      return;
    }
    second_port_ = port;
    second_settings_ = records.settings;
    done(ForwardToSecond(records));
  };
  // The command exits once its daemon is listening.
  const std::string flag = absl::StrCat("--conf-file=", kDnsFolder, server, ".conf");
  starting_ = RunProgram(loop_, {"dnsmasq", flag}, /*input=*/"", std::move(on_exit));
}

absl::Status DnsPublisher::ForwardToSecond(const DnsRecords& records) const {
  std::string servers;
  for (const std::string& name : records.names_in_settings) {
    absl::StrAppend(&servers, "server=/", name, "/127.0.0.1#", second_port_, "\n");
  }
  if (absl::Status written = WriteDnsFile("servers", servers); !written.ok()) return written;
  SignalServer(kFirstServer, SIGHUP);
  SignalServer(SecondServer(OtherPort(second_port_)), SIGTERM);
  return absl::OkStatus();
}

}  // namespace pinnace::kubelet_agent
