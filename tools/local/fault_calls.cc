#include "tools/local/fault_calls.h"

#include "libs/object/encode.h"

namespace pinnace::local {
namespace {

absl::StatusOr<v1::FaultList> CallFaults(Connection& cluster, absl::string_view method,
                                         const Message& request) {
  const absl::StatusOr<std::string> reply = cluster.Call(FaultsMethod(method), request);
  if (!reply.ok()) return reply.status();
  v1::FaultList list;
  if (absl::Status status = Decode(*reply, list); !status.ok()) return status;
  return list;
}

}  // namespace

absl::StatusOr<v1::FaultList> InjectFault(Connection& cluster, const v1::Fault& fault) {
  v1::InjectRequest request;
  *request.mutable_fault() = fault;
  return CallFaults(cluster, "Inject", request);
}

absl::StatusOr<v1::FaultList> HealFault(Connection& cluster, const std::string& target) {
  v1::HealRequest request;
  request.set_target(target);
  return CallFaults(cluster, "Heal", request);
}

absl::StatusOr<v1::FaultList> ListFaults(Connection& cluster) {
  return CallFaults(cluster, "List", v1::ListFaultsRequest());
}

}  // namespace pinnace::local
