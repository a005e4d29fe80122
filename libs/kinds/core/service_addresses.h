#pragma once

#include "libs/object/field_errors.h"
#include "libs/views/services.h"
#include "pinnace/v1/service.pb.h"

// A Service's cluster IPs, IP families and node ports, as far as they follow from the Service
// alone. The api-server adds what depends on other Services: which addresses and node ports are
// free.
namespace pinnace {

// Copies to an update the addresses and node ports that it leaves out, and that were allocated to
// `old`.
void KeepAllocatedValues(v1::ServiceSpec& spec, const v1::ServiceSpec& old);

// Fills in clusterIPs, ipFamilies and ipFamilyPolicy, for a cluster that has only IPv4, and refuses
// what such a cluster cannot give. `old` is empty for a new Service.
void InitIpFamilies(v1::ServiceSpec& spec, const v1::ServiceSpec& old, FieldErrors& errors);

// Validates that clusterIP, clusterIPs, ipFamilies and ipFamilyPolicy are well formed and agree.
void ValidateClusterIps(const v1::ServiceSpec& spec, FieldErrors& errors);

}  // namespace pinnace
