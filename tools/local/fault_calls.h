#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "libs/faults/faults.h"
#include "tools/local/connection.h"

// Calls of the Faults service. Each returns the faults that are in force afterwards.
namespace pinnace::local {

absl::StatusOr<v1::FaultList> InjectFault(Connection& cluster, const v1::Fault& fault);
absl::StatusOr<v1::FaultList> HealFault(Connection& cluster, const std::string& target);
absl::StatusOr<v1::FaultList> ListFaults(Connection& cluster);

}  // namespace pinnace::local
