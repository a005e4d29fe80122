#include "services/kubelet-agent/runtimes/cri/pod_setup/pod_dns.h"

#include <iterator>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "libs/object/well_known.h"

namespace pinnace::kubelet_agent {
namespace {

// The most name servers and search domains that resolvers take.
constexpr int kMaxDnsServers = 3;
constexpr int kMaxDnsSearches = 32;

// The content of a resolv.conf.
struct Resolver {
  // A later option replaces an earlier one of its name.
  void SetOption(absl::string_view option) {
    const auto name = [](absl::string_view text) { return text.substr(0, text.find(':')); };
    std::erase_if(options, [&](const std::string& old) { return name(old) == name(option); });
    options.emplace_back(option);
  }

  std::vector<std::string> servers;
  std::vector<std::string> searches;
  std::vector<std::string> options;
};

Resolver ParseResolvConf(absl::string_view text) {
  Resolver resolver;
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    std::vector<absl::string_view> words =
        absl::StrSplit(line, absl::ByAnyChar(" \t\r"), absl::SkipEmpty());
    if (words.size() < 2) continue;
    const absl::string_view keyword = words.front();
    words.erase(words.begin());
    if (keyword == "nameserver") {
      resolver.servers.emplace_back(words.front());
    } else if (keyword == "search") {
      resolver.searches.clear();
      for (absl::string_view word : words) {
        if (word != ".") resolver.searches.emplace_back(absl::StripSuffix(word, "."));
      }
    } else if (keyword == "options") {
      for (absl::string_view word : words) resolver.SetOption(word);
    }
  }
  return resolver;
}

// Returns what the pod's dnsPolicy makes of the node's resolver, before its dnsConfig is added.
Resolver ResolverOfPolicy(const v1::Pod& pod, Resolver node) {
  const std::string& policy = pod.spec().dns_policy();
  const bool host_network = pod.spec().host_network();
  if (policy == "None") return {};
  if (policy == "Default" || (host_network && policy != "ClusterFirstWithHostNet")) {
    // A pod cannot reach the node's loopback, where Docker's resolver is. The cluster's DNS server
    // passes questions on to it.
    for (std::string& server : node.servers) {
      const bool loopback = absl::StartsWith(server, "127.") || server == "::1";
      if (loopback && !host_network) server = kClusterDnsAddress;
    }
    return node;
  }
  const std::string services = absl::StrCat("svc.", kClusterDomain);
  Resolver cluster{.servers = {kClusterDnsAddress},
                   .searches = {absl::StrCat(pod.metadata().namespace_(), ".", services), services,
                                kClusterDomain},
                   .options = {"ndots:5"}};
  absl::c_copy(node.searches, std::back_inserter(cluster.searches));
  return cluster;
}

// Appends the items that `to` lacks, until it holds `limit`.
void AddDistinct(const std::vector<std::string>& from, int limit,
                 google::protobuf::RepeatedPtrField<std::string>& to) {
  for (const std::string& item : from) {
    if (to.size() < limit && !absl::c_linear_search(to, item)) *to.Add() = item;
  }
}

std::string ShortHostnameOf(const v1::Pod& pod) {
  if (!pod.spec().hostname().empty()) return pod.spec().hostname();
  constexpr size_t kLongestDnsLabel = 63;
  const std::string name = pod.metadata().name().substr(0, kLongestDnsLabel);
  return name.substr(0, name.find_last_not_of("-.") + 1);
}

std::string FullHostnameOf(const v1::Pod& pod) {
  if (pod.spec().subdomain().empty()) return ShortHostnameOf(pod);
  return absl::StrCat(ShortHostnameOf(pod), ".", pod.spec().subdomain(), ".",
                      pod.metadata().namespace_(), ".svc.", kClusterDomain);
}

}  // namespace

std::string KernelHostnameOf(const v1::Pod& pod) {
  if (pod.spec().host_network()) return "";
  return pod.spec().set_hostname_as_fqdn() ? FullHostnameOf(pod) : ShortHostnameOf(pod);
}

cri::DNSConfig DnsConfigOf(const v1::Pod& pod, absl::string_view node_resolv_conf) {
  Resolver resolver = ResolverOfPolicy(pod, ParseResolvConf(node_resolv_conf));
  const v1::PodDNSConfig& own = pod.spec().dns_config();
  absl::c_copy(own.nameservers(), std::back_inserter(resolver.servers));
  absl::c_copy(own.searches(), std::back_inserter(resolver.searches));
  for (const v1::PodDNSConfigOption& option : own.options()) {
    resolver.SetOption(
        absl::StrCat(option.name(), option.value().empty() ? "" : ":", option.value()));
  }
  cri::DNSConfig config;
  AddDistinct(resolver.servers, kMaxDnsServers, *config.mutable_servers());
  AddDistinct(resolver.searches, kMaxDnsSearches, *config.mutable_searches());
  config.mutable_options()->Add(resolver.options.begin(), resolver.options.end());
  return config;
}

std::string HostsFileOf(const v1::Pod& pod, absl::string_view node_hosts) {
  // Programs look for this line.
  std::string text = "# Kubernetes-managed hosts file";
  if (pod.spec().host_network()) {
    absl::StrAppend(&text, " (host network).\n", absl::StripSuffix(node_hosts, "\n"), "\n");
  } else {
    absl::StrAppend(&text,
                    ".\n"
                    "127.0.0.1\tlocalhost\n"
                    "::1\tlocalhost ip6-localhost ip6-loopback\n"
                    "fe00::0\tip6-localnet\n"
                    "fe00::0\tip6-mcastprefix\n"
                    "fe00::1\tip6-allnodes\n"
                    "fe00::2\tip6-allrouters\n",
                    pod.status().pod_ip(), "\t");
    if (!pod.spec().subdomain().empty()) absl::StrAppend(&text, FullHostnameOf(pod), "\t");
    absl::StrAppend(&text, ShortHostnameOf(pod), "\n");
  }
  for (const v1::HostAlias& alias : pod.spec().host_aliases()) {
    absl::StrAppend(&text, alias.ip(), "\t", absl::StrJoin(alias.hostnames(), "\t"), "\n");
  }
  return text;
}

}  // namespace pinnace::kubelet_agent
