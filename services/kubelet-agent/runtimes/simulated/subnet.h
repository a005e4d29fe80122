#pragma once

#include <array>
#include <cstdint>
#include <string>

#include <absl/strings/string_view.h>

namespace pinnace::kubelet_agent {

// The addresses of a simulated node and its pods: a /24 of 10.128.0.0/10, chosen by the node's
// name. Nothing listens on them. "node-N" has the Nth /24, for N up to 8,191. Other names are
// hashed into the remaining /24s, so two nodes may share one. Pods share addresses when a node has
// more than 253.
class Subnet {
 public:
  explicit Subnet(absl::string_view node);

  std::string node_address() const { return Address(1); }
  std::string Address(uint8_t host) const;

  // Takes and returns a host number: that of `wanted` if it is an address in this subnet, and
  // otherwise the next free one.
  uint8_t Acquire(absl::string_view wanted);
  void Release(uint8_t host) { --users_[host]; }

 private:
  std::string prefix_;                 // "10.128.1."
  std::array<uint16_t, 256> users_{};  // How many pods have each host number.
  uint8_t last_ = 1;                   // The host number that was last handed out.
};

}  // namespace pinnace::kubelet_agent
