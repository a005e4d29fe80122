#pragma once

#include <map>
#include <optional>
#include <string>

#include "libs/base/event_loop.h"
#include "services/kubelet-agent/network/dns_records.h"
#include "services/kubelet-agent/network/reconciler.h"

namespace pinnace::kubelet_agent {

// Hands records to the node's dnsmasq (deploy/dnsmasq.conf), which answers even with the agent
// away.
//
// dnsmasq rereads addresses on SIGHUP, but takes SRV and CNAME records only at start, and a restart
// would fail other lookups. So it forwards those names to a second dnsmasq on loopback. When they
// change, a new second one starts on another port, and takes over before the old one ends.
//
// Nor does dnsmasq follow a CNAME to another server. So the names outside the cluster that aliases
// lead to are looked up here, and given to the second one.
class DnsPublisher {
 public:
  explicit DnsPublisher(EventLoop& loop);

  // Fails if the node's dnsmasq is not running.
  static absl::Status CheckServer();

  void SetDesired(DnsRecords records);

 private:
  struct Files {
    DnsRecords records;
    std::string outside_hosts;

    friend bool operator==(const Files&, const Files&) = default;
  };

  struct OutsideName {
    explicit OutsideName(DnsPublisher& keeper);

    std::string hosts;  // Its addresses when it was last found.
    Reconciler<std::string> lookups;
    Handle program;
  };

  void LookUp(OutsideName& outside, const std::string& name, OnApplied done);
  void UpdateDesiredFiles();
  void Apply(const Files& files, OnApplied done);
  void StartSecond(const DnsRecords& records, OnApplied done);
  absl::Status ForwardToSecond(const DnsRecords& records) const;

  EventLoop& loop_;
  DnsRecords records_;
  std::map<std::string, OutsideName> outside_;
  int second_port_;
  std::optional<std::string> second_settings_;  // Unknown for one that an earlier agent started.
  Reconciler<Files> files_;
  Handle starting_;
};

}  // namespace pinnace::kubelet_agent
