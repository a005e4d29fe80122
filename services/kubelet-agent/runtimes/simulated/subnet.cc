#include "services/kubelet-agent/runtimes/simulated/subnet.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

namespace pinnace::kubelet_agent {
namespace {

constexpr uint32_t kNumberedSubnets = 8192;
constexpr uint8_t kFirstPod = 2;
constexpr uint8_t kLastPod = 254;

// Returns which /24 of 10.128.0.0/10 belongs to the node.
uint32_t SubnetNumber(absl::string_view node) {
  absl::string_view digits = node;
  uint32_t number = 0;
  const bool is_numbered =
      absl::ConsumePrefix(&digits, "node-") && absl::SimpleAtoi(digits, &number);
  if (is_numbered && number < kNumberedSubnets) return number;

  // absl::Hash cannot be used, as it differs from one process to the next.
  uint32_t hash = 0;
  for (const char byte : node) hash = hash * 31 + static_cast<uint8_t>(byte);
  return kNumberedSubnets + hash % kNumberedSubnets;
}

}  // namespace

Subnet::Subnet(absl::string_view node) {
  const uint32_t number = SubnetNumber(node);
  prefix_ = absl::StrCat("10.", 128 + number / 256, ".", number % 256, ".");
}

std::string Subnet::Address(uint8_t host) const { return absl::StrCat(prefix_, unsigned{host}); }

uint8_t Subnet::Acquire(absl::string_view wanted) {
  uint32_t host = 0;
  const bool is_in_subnet =
      absl::ConsumePrefix(&wanted, prefix_) && absl::SimpleAtoi(wanted, &host) && host <= kLastPod;
  if (!is_in_subnet) {
    for (int tried = kFirstPod; tried <= kLastPod; ++tried) {
      last_ = last_ == kLastPod ? kFirstPod : last_ + 1;
      if (users_[last_] == 0) break;
    }
    host = last_;
  }
  ++users_[host];
  return static_cast<uint8_t>(host);
}

}  // namespace pinnace::kubelet_agent
