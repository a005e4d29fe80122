#include "services/kubelet-agent/network/backend_choice.h"

#include <cstdint>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

namespace pinnace::kubelet_agent {
namespace {

std::string MapEntry(absl::string_view key, const Ipv4Port& target) {
  return absl::StrCat(key, " : ", target.address.ToString(), " . ", target.port);
}

}  // namespace

std::string PickAtRandom(const std::vector<Ipv4Port>& targets) {
  constexpr uint64_t kNumbers = uint64_t{1} << 32;
  std::vector<std::string> entries;
  for (size_t i = 0; i < targets.size(); ++i) {
    const uint64_t first = kNumbers * i / targets.size();
    const uint64_t last = kNumbers * (i + 1) / targets.size() - 1;
    entries.push_back(MapEntry(absl::StrCat(first, "-", last), targets[i]));
  }
  return absl::StrCat("meta random map { ", absl::StrJoin(entries, ", "), " }");
}

std::string PickByClient(const std::vector<Ipv4Port>& targets) {
  constexpr uint32_t kSubnets = 8;
  constexpr uint32_t kHosts = 32;
  // The shift puts the same host of the next subnet 37 or 5 groups further on. Without it that
  // would be 32, and the first pods of all nodes would share a target whenever there are 2, 4 or 8
  // targets.
  constexpr uint32_t kShift = 5;
  std::vector<std::string> entries;
  for (uint32_t subnet = 0; subnet < kSubnets; ++subnet) {
    for (uint32_t host = 0; host < kHosts; ++host) {
      const uint32_t group = subnet * kHosts + (host + subnet * kShift) % kHosts;
      const std::string key = absl::StrCat("0.0.", subnet, ".", host);
      entries.push_back(MapEntry(key, targets[group % targets.size()]));
    }
  }
  return absl::StrCat("ip saddr & 0.0.", kSubnets - 1, ".", kHosts - 1, " map { ",
                      absl::StrJoin(entries, ", "), " }");
}

}  // namespace pinnace::kubelet_agent
