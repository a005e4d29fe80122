#include "tools/inspect/explain/quota_ledger.h"

#include <optional>

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "libs/base/saturating_add.h"
#include "libs/object/quantity.h"
#include "libs/views/resize.h"
#include "libs/views/services.h"
#include "pinnace/v1/claim.pb.h"
#include "pinnace/v1/service.pb.h"

namespace pinnace::inspect {
namespace {

// Parses an amount of a quota, in the units of Amounts.
int64_t QuotaAmount(absl::string_view key, const std::string& text) {
  const Quantity quantity = Quantity::ParseOrZero(text);
  const bool is_cpu = key == "cpu" || key == "requests.cpu" || key == "limits.cpu";
  return is_cpu ? quantity.MilliValue() : quantity.Value();
}

// Returns the pod's total limits, which add up in the same way as its requests.
Amounts PodLimits(v1::PodSpec spec) {
  const auto use_limits_as_requests = [](v1::ResourceRequirements& resources) {
    *resources.mutable_requests() = resources.limits();
  };
  for (v1::Container& container : *spec.mutable_init_containers()) {
    use_limits_as_requests(*container.mutable_resources());
  }
  for (v1::Container& container : *spec.mutable_containers()) {
    use_limits_as_requests(*container.mutable_resources());
  }
  use_limits_as_requests(*spec.mutable_resources());
  return PodRequests(spec);
}

// Returns what the object uses, by the keys of a quota's spec.hard.
Amounts QuotaUsageOf(const Object& object) {
  const Kind& kind = object.kind();
  Amounts usage = {{absl::StrCat("count/", kind.QualifiedPlural()), 1}};
  if (kind.group.empty()) usage[kind.plural] = 1;
  if (&kind == &kinds::kPod) {
    const v1::PodSpec spec = SpecAsHeld(object.As<v1::Pod>(), UngrantedRequests::kCount);
    for (const auto& [resource, amount] : PodRequests(spec)) {
      usage[resource] = amount;
      usage["requests." + resource] = amount;
    }
    for (const auto& [resource, amount] : PodLimits(spec)) usage["limits." + resource] = amount;
  } else if (&kind == &kinds::kPersistentVolumeClaim) {
    const auto spec = Object::Parsed<v1::PersistentVolumeClaimSpec>(object.spec_bytes());
    const int64_t size = AmountsOf(spec.resources().requests())["storage"];
    const std::string of_class = spec.storage_class_name() + ".storageclass.storage.k8s.io/";
    usage["requests.storage"] = size;
    usage[of_class + "requests.storage"] = size;
    usage[of_class + "persistentvolumeclaims"] = 1;
  } else if (&kind == &kinds::kService) {
    const auto spec = Object::Parsed<v1::ServiceSpec>(object.spec_bytes());
    if (IsLoadBalancer(spec)) usage["services.loadbalancers"] = 1;
    if (MayHaveNodePorts(spec)) usage["services.nodeports"] = spec.ports_size();
  }
  return usage;
}

// Whether a quota on `key` refuses the pod for not stating that amount. A quota on cpu or memory
// requires each container to state it.
bool LacksRequiredAmount(const v1::PodSpec& spec, absl::string_view key) {
  const bool is_limit = absl::ConsumePrefix(&key, "limits.");
  absl::ConsumePrefix(&key, "requests.");
  if (key != "cpu" && key != "memory") return false;
  const auto states = [&](const v1::ResourceRequirements& resources) {
    return (is_limit ? resources.limits() : resources.requests()).contains(std::string(key));
  };
  const auto lacks = [&](const v1::Container& container) { return !states(container.resources()); };
  if (states(spec.resources())) return false;
  return absl::c_any_of(spec.containers(), lacks) || absl::c_any_of(spec.init_containers(), lacks);
}

// Returns why the quota may refuse the object, if it may. `usage` is what the object uses, and
// `charged` includes it already.
std::optional<std::string> WhyQuotaMayRefuse(const Json& quota, const Object& object,
                                             const Amounts& usage, const Amounts& charged) {
  std::optional<v1::PodSpec> pod;
  if (&object.kind() == &kinds::kPod) pod = Object::Parsed<v1::PodSpec>(object.spec_bytes());
  const std::map<std::string, std::string> used =
      TextMembersOf(MemberAt(quota, {"status", "used"}));
  for (const auto& [key, hard] : TextMembersOf(MemberAt(quota, {"spec", "hard"}))) {
    if (pod && LacksRequiredAmount(*pod, key)) return absl::StrCat("a container states no ", key);
    const auto amount = usage.find(key);
    if (amount == usage.end() || amount->second == 0) continue;
    if (!used.contains(key)) {
      return absl::StrCat("the dump does not show how much ", key, " is used");
    }
    const int64_t total = SaturatingAdd(QuotaAmount(key, used.at(key)), charged.at(key));
    if (total > QuotaAmount(key, hard)) return absl::StrCat(key, " would exceed ", hard);
  }
  return std::nullopt;
}

bool HasScopes(const Json& quota) {
  return !ItemsOf(MemberAt(quota, {"spec", "scopes"})).empty() ||
         !MemberAt(quota, {"spec", "scopeSelector"}).is_null();
}

}  // namespace

std::vector<std::string> QuotaLedger::Charge(const Object& object) {
  std::vector<std::string> doubts;
  for (const Json* quota : dump_.others.InNamespace(OtherKind::kResourceQuota, object.ns())) {
    const Amounts usage = QuotaUsageOf(object);
    Amounts& charged = charged_[quota];
    for (const auto& [key, amount] : usage) charged[key] = SaturatingAdd(charged[key], amount);
    if (const auto why = WhyQuotaMayRefuse(*quota, object, usage, charged)) {
      doubts.push_back(absl::StrCat("the ResourceQuota ", NameOfOther(*quota), " may refuse a new ",
                                    object.kind().Singular(), ", as ", *why,
                                    ", and Pinnace does not model quotas"));
    }
  }
  return doubts;
}

void QuotaLedger::Refund(const Object& pod) {
  for (const Json* quota : dump_.others.InNamespace(OtherKind::kResourceQuota, pod.ns())) {
    if (HasScopes(*quota)) continue;
    Amounts& charged = charged_[quota];
    for (const auto& [key, amount] : QuotaUsageOf(pod)) {
      charged[key] = SaturatingAdd(charged[key], -amount);
    }
  }
}

}  // namespace pinnace::inspect
