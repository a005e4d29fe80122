#include "services/kubelet-agent/admission.h"

#include <algorithm>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "libs/base/saturating_add.h"
#include "libs/views/node_affinity.h"
#include "libs/views/resize.h"
#include "libs/views/taints.h"

namespace pinnace::kubelet_agent {
namespace {

// Returns the pod's requests, together with its one place among the node's "pods".
Amounts DemandOf(const v1::PodSpec& pod) {
  Amounts demand = PodRequests(pod);
  demand["pods"] = 1;
  return demand;
}

int64_t AmountOf(const Amounts& amounts, absl::string_view resource) {
  const auto found = amounts.find(resource);
  return found == amounts.end() ? 0 : found->second;
}

Rejection PredicateFailed(absl::string_view rule, absl::string_view why) {
  return {std::string(rule), absl::StrCat("Predicate ", rule, " failed: ", why)};
}

}  // namespace

void PodAdmitter::SetNode(ObjectPtr node) {
  node_ = std::move(node);
  if (node_ == nullptr) return;
  const auto parsed = node_->As<v1::Node>();
  allocatable_ = AmountsOf(parsed.status().allocatable());
  evicting_taints_.clear();
  for (const v1::Taint& taint : parsed.spec().taints()) {
    if (taint.effect() == kNoExecute) evicting_taints_.push_back(taint);
  }
}

std::optional<Rejection> PodAdmitter::Check(const v1::PodSpec& pod) const {
  if (pod.has_os() && pod.os().name() != "linux") {
    return Rejection{"PodOSNotSupported",
                     absl::StrCat("it asks for ", pod.os().name(), ", and the node runs linux")};
  }
  if (std::optional<Rejection> rejection = CheckRoom(pod)) return rejection;
  if (!MeetsNodeAffinity(pod, node_->name(), node_->labels())) {
    return PredicateFailed("NodeAffinity", "node(s) didn't match Pod's node affinity/selector");
  }
  for (const HostPort& wanted : HostPortsOf(pod)) {
    const auto conflicts = [&](const HostPort& held) { return held.ConflictsWith(wanted); };
    if (absl::c_any_of(ports_, conflicts)) {
      return PredicateFailed("NodePorts",
                             "node(s) didn't have free ports for the requested pod ports");
    }
  }
  for (const v1::Taint& taint : evicting_taints_) {
    if (FindToleration(pod.tolerations(), taint) == nullptr) {
      return PredicateFailed("TaintToleration", "node(s) had taints that the pod didn't tolerate");
    }
  }
  return std::nullopt;
}

std::optional<Rejection> PodAdmitter::CheckRoom(const v1::PodSpec& pod) const {
  const Amounts demand = DemandOf(pod);
  std::vector<absl::string_view> resources = {"pods", "cpu", "memory", "ephemeral-storage"};
  for (const auto& [resource, amount] : demand) {
    // An extended resource that the node has never heard of is managed at cluster level.
    if (allocatable_.contains(resource) || !absl::StrContains(resource, '/')) {
      resources.emplace_back(resource);
    }
  }
  for (const absl::string_view resource : resources) {
    const int64_t requested = AmountOf(demand, resource);
    const int64_t used = AmountOf(used_, resource);
    const int64_t capacity = AmountOf(allocatable_, resource);
    if (requested > 0 && requested > capacity - used) {
      return Rejection{absl::StrCat("OutOf", resource),
                       absl::StrCat("Node didn't have enough resource: ", resource, ", requested: ",
                                    requested, ", used: ", used, ", capacity: ", capacity)};
    }
  }
  return std::nullopt;
}

void PodAdmitter::Reserve(const v1::Pod& pod) {
  Release(pod.metadata().uid());
  // A pod that has no container yet cannot be in the middle of a resize.
  const bool has_containers = !pod.status().container_statuses().empty();
  Reservation reservation{.amounts = has_containers
                                         ? DemandOf(SpecAsHeld(pod, UngrantedRequests::kIgnore))
                                         : DemandOf(pod.spec()),
                          .ports = HostPortsOf(pod.spec())};
  for (const auto& [resource, amount] : reservation.amounts) {
    used_[resource] = SaturatingAdd(used_[resource], amount);
  }
  ports_.insert(ports_.end(), reservation.ports.begin(), reservation.ports.end());
  reservations_[pod.metadata().uid()] = std::move(reservation);
}

void PodAdmitter::Release(absl::string_view uid) {
  const auto reservation = reservations_.find(uid);
  if (reservation == reservations_.end()) return;
  for (const auto& [resource, amount] : reservation->second.amounts) {
    used_[resource] = std::max<int64_t>(0, used_[resource] - amount);
  }
  for (const HostPort& port : reservation->second.ports) {
    const auto held = absl::c_find(ports_, port);
    if (held != ports_.end()) ports_.erase(held);
  }
  reservations_.erase(reservation);
}

}  // namespace pinnace::kubelet_agent
