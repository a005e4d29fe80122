#pragma once

#include "libs/object/field_errors.h"
#include "libs/views/services.h"
#include "pinnace/v1/service.pb.h"

// What follows from a Service alone. The registry adds what depends on the other Services: which
// addresses and node ports are free.
namespace pinnace {

// Gives an update the addresses and node ports that it leaves out and `old` was allocated.
void KeepAllocatedValues(v1::ServiceSpec& spec, const v1::ServiceSpec& old);

// Fills in clusterIPs, ipFamilies and ipFamilyPolicy, for a cluster that has only IPv4, and refuses
// what such a cluster cannot give. `old` is empty for a new Service.
void SettleIpFamilies(v1::ServiceSpec& spec, const v1::ServiceSpec& old, FieldErrors& errors);

// That clusterIP, clusterIPs, ipFamilies and ipFamilyPolicy are well formed and agree.
void ValidateClusterIps(const v1::ServiceSpec& spec, FieldErrors& errors);

}  // namespace pinnace
