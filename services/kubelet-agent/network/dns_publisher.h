#pragma once

#include <map>
#include <optional>
#include <string>

#include "libs/base/event_loop.h"
#include "services/kubelet-agent/network/dns_records.h"
#include "services/kubelet-agent/network/reconciler.h"

namespace pinnace::kubelet_agent {

// Hands records to the node's dnsmasq (deploy/dnsmasq.conf), which answers even while the agent is
// down.
//
// dnsmasq rereads addresses on SIGHUP, but takes SRV and CNAME records only at start, and a restart
// would fail other lookups. So it forwards those names to a second dnsmasq on loopback. When they
// change, a new second dnsmasq starts on another port, and takes over before the old one ends.
//
// Nor does dnsmasq follow a CNAME to another server. So the names outside the cluster that aliases
// lead to are looked up here, and given to the second dnsmasq.
class DnsPublisher {
 public:
  explicit DnsPublisher(EventLoop& loop);

  // Fails if the node's dnsmasq is not running.
  static absl::Status CheckServer();

  void SetDesired(DnsRecords records);

 private:
  struct Files {
    DnsRecords records;
    std::string outside_hosts;  // The addresses of the outside names, as a hosts file.

    friend bool operator==(const Files&, const Files&) = default;
  };

  // A name outside the cluster that an ExternalName Service leads to.
  struct OutsideName {
    explicit OutsideName(DnsPublisher& publisher);

    std::string hosts;  // The lines of a hosts file, from the last successful lookup.
    Reconciler<std::string> lookups;
    Handle program;  // The running lookup.
  };

  void LookUp(OutsideName& outside, const std::string& name, OnApplied done);
  void UpdateDesiredFiles();
  void Apply(const Files& files, OnApplied done);
  void StartSecond(const DnsRecords& records, OnApplied done);
  // Points the node's dnsmasq at the current second one, and stops the previous second one.
  absl::Status ForwardToSecond(const DnsRecords& records) const;

  EventLoop& loop_;
  DnsRecords records_;
  std::map<std::string, OutsideName> outside_;  // By name.
  int second_port_;
  // The records that the second dnsmasq was started with. Absent if an earlier agent started it.
  std::optional<std::string> second_settings_;
  Reconciler<Files> files_;
  Handle starting_;  // The command that is starting a second dnsmasq.
};

}  // namespace pinnace::kubelet_agent
