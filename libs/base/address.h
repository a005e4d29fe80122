#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

namespace pinnace {

struct TcpAddress {
  std::string host;  // An IPv6 address has no brackets here.
  int port = 0;

  // Parses HOST:PORT, and returns nothing for any other text.
  static std::optional<TcpAddress> Parse(absl::string_view address);
  std::string ToString() const;
};

// Checks that `addresses` is one HOST:PORT, or several separated by commas, with no port of 0.
absl::Status CheckAddresses(absl::string_view addresses);

// Returns 0 if a server could listen on that port of 127.0.0.1, and otherwise an errno.
int ProbePort(int port);

// Returns ports that are free now, for servers that must have the same ones at each start. The
// ports are below the kernel's ephemeral range, which outgoing connections use. None is among the
// `reserved` ports, on which servers that have not started yet will listen.
std::vector<int> FreePorts(size_t count, const std::vector<int>& reserved = {});

}  // namespace pinnace
