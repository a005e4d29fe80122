#include "libs/views/host_ports.h"

#include "libs/views/resources.h"

namespace pinnace {
namespace {

constexpr char kEveryAddress[] = "0.0.0.0";

void AppendHostPorts(const v1::Container& container, std::vector<HostPort>& ports) {
  for (const v1::ContainerPort& port : container.ports()) {
    if (port.host_port() <= 0) continue;
    ports.push_back({.ip = port.host_ip().empty() ? kEveryAddress : port.host_ip(),
                     .protocol = port.protocol().empty() ? "TCP" : port.protocol(),
                     .port = port.host_port()});
  }
}

}  // namespace

bool HostPort::ConflictsWith(const HostPort& other) const {
  return port == other.port && protocol == other.protocol &&
         (ip == other.ip || ip == kEveryAddress || other.ip == kEveryAddress);
}

std::vector<HostPort> HostPortsOf(const v1::PodSpec& spec) {
  std::vector<HostPort> ports;
  for (const v1::Container& container : spec.init_containers()) {
    if (IsSidecar(container)) AppendHostPorts(container, ports);
  }
  for (const v1::Container& container : spec.containers()) AppendHostPorts(container, ports);
  return ports;
}

}  // namespace pinnace
