#pragma once

#include <string>

#include <absl/strings/string_view.h>

#include "pinnace/v1/pod.pb.h"
#include "services/kubelet-agent/runtimes/cri/client/cri.h"

// What a pod calls itself, and how it finds others.
namespace pinnace::kubelet_agent {

// Returns what `hostname` prints in the pod. It is empty for a pod on the node's network, which has
// the node's name.
std::string KernelHostnameOf(const v1::Pod& pod);

// Returns the pod's /etc/resolv.conf, given the text of the node's.
cri::DNSConfig DnsConfigOf(const v1::Pod& pod, absl::string_view node_resolv_conf);

// Returns the pod's /etc/hosts, given its address in status.podIP and the text of the node's.
std::string HostsFileOf(const v1::Pod& pod, absl::string_view node_hosts);

}  // namespace pinnace::kubelet_agent
