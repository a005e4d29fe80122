#include "services/api-server/admission/service_pools.h"

#include <cstdint>
#include <optional>

#include "libs/contracts/service_range.h"
#include "pinnace/v1/service.pb.h"

namespace pinnace::api_server {
namespace {

void MarkValuesOf(const Object& service, bool taken, ServicePools& pools) {
  const auto spec = Object::Parsed<v1::ServiceSpec>(service.spec_bytes());
  pools.cluster_ips.Mark(HostNumberOf(spec.cluster_ip()), taken);
  // Validation lets an ExternalName Service state node ports, but it holds none.
  if (spec.type() == "ExternalName") return;
  pools.node_ports.Mark(spec.health_check_node_port(), taken);
  for (const v1::ServicePort& port : spec.ports()) pools.node_ports.Mark(port.node_port(), taken);
}

}  // namespace

void NumberPool::Mark(int number, bool taken) {
  if (Contains(number)) taken_[number - first_] = taken;
}

int NumberPool::Draw(Random& random) {
  struct Stretch {
    int first;
    int last;
  };
  const int start = first_dynamic_ + static_cast<int>(random.Below(last_ - first_dynamic_ + 1));
  const Stretch search_order[] = {
      {start, last_}, {first_dynamic_, start - 1}, {first_, first_dynamic_ - 1}};
  for (const Stretch& stretch : search_order) {
    for (int number = stretch.first; number <= stretch.last; ++number) {
      if (!IsFree(number)) continue;
      Mark(number, /*taken=*/true);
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

void ServicePools::Apply(const ObjectPtr& before, const ObjectPtr& after) {
  if (before) MarkValuesOf(*before, /*taken=*/false, *this);
  if (after) MarkValuesOf(*after, /*taken=*/true, *this);
}

}  // namespace pinnace::api_server
