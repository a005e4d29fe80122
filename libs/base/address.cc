#include "libs/base/address.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "libs/base/random.h"
#include "libs/base/text.h"

namespace pinnace {

std::optional<TcpAddress> TcpAddress::Parse(absl::string_view address) {
  const size_t colon = address.rfind(':');
  if (colon == address.npos || colon == 0) return std::nullopt;
  uint32_t port = 0;
  if (!absl::SimpleAtoi(address.substr(colon + 1), &port) || port > UINT16_MAX) return std::nullopt;
  const absl::string_view host =
      absl::StripSuffix(absl::StripPrefix(address.substr(0, colon), "["), "]");
  if (host.find_first_of("/ ,") != host.npos) return std::nullopt;
  return TcpAddress{std::string(host), static_cast<int>(port)};
}

std::string TcpAddress::ToString() const {
  return absl::StrContains(host, ':') ? absl::StrCat("[", host, "]:", port)
                                      : absl::StrCat(host, ":", port);
}

absl::Status CheckAddresses(absl::string_view addresses) {
  for (const absl::string_view address : absl::StrSplit(addresses, ',')) {
    const std::optional<TcpAddress> parsed = TcpAddress::Parse(address);
    if (parsed.has_value() && parsed->port != 0) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("\"", Printable(address), "\" is not HOST:PORT, as in 10.0.0.1:21051"));
  }
  return absl::OkStatus();
}

int ProbePort(int port) {
  const sockaddr_in address = {.sin_family = AF_INET,
                               .sin_port = htons(static_cast<uint16_t>(port)),
                               .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int on = 1;
  setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  const bool bound = bind(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  const int error = bound ? 0 : errno;
  close(probe);
  return error;
}

std::vector<int> FreePorts(size_t count, const std::vector<int>& reserved) {
  constexpr int kFirst = 22000;
  constexpr int kRange = 8000;
  Random random = Random::Unpredictable();
  std::vector<int> ports;
  while (ports.size() < count) {
    const int port = kFirst + static_cast<int>(random.Below(kRange));
    if (absl::c_linear_search(reserved, port) || absl::c_linear_search(ports, port)) continue;
    if (ProbePort(port) != EADDRINUSE) ports.push_back(port);
  }
  return ports;
}

}  // namespace pinnace
