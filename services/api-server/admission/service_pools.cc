#include "services/api-server/registry/service_allocations.h"

#include <cstdint>
#include <optional>

#include "libs/contracts/service_range.h"
#include "pinnace/v1/service.pb.h"

namespace pinnace::api_server {
namespace {

void MarkValuesOf(const Object& service, bool taken, ServiceAllocations& allocations) {
  const auto spec = Object::Parsed<v1::ServiceSpec>(service.spec_bytes());
  allocations.hosts.Mark(HostNumberOf(spec.cluster_ip()), taken);
  // Validation lets such a Service state node ports, but it holds none.
  if (spec.type() == "ExternalName") return;
  allocations.node_ports.Mark(spec.health_check_node_port(), taken);
  for (const v1::ServicePort& port : spec.ports()) {
    allocations.node_ports.Mark(port.node_port(), taken);
  }
}

}  // namespace

void NumberPool::Mark(int number, bool taken) {
  if (Contains(number)) taken_[number - first_] = taken;
}

int NumberPool::Draw(Random& random) {
  const int start = first_drawn_ + static_cast<int>(random.Below(last_ - first_drawn_ + 1));
  for (const auto& [from, to] : {std::pair(start, last_), std::pair(first_drawn_, start - 1),
                                 std::pair(first_, first_drawn_ - 1)}) {
    for (int number = from; number <= to; ++number) {
      if (!IsFree(number)) continue;
      Mark(number, true);
      return number;
    }
  }
  return 0;
}

int HostNumberOf(absl::string_view ip) {
  const std::optional<Ipv4Address> address = Ipv4Address::ParseAllowingLeadingZeros(ip);
  if (!address || !kServiceRange.Contains(*address)) return 0;
  return static_cast<int>(address->bits - kServiceRange.first.bits);
}

std::string ClusterIpOf(int host_number) {
  return Ipv4Address{kServiceRange.first.bits + static_cast<uint32_t>(host_number)}.ToString();
}

void ServiceAllocations::Apply(const ObjectPtr& before, const ObjectPtr& after) {
  if (before) MarkValuesOf(*before, false, *this);
  if (after) MarkValuesOf(*after, true, *this);
}

}  // namespace pinnace::api_server
