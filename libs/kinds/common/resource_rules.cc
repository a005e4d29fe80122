#include "libs/kinds/common/resource_rules.h"

#include <algorithm>

#include <absl/container/btree_map.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "libs/base/saturating_add.h"
#include "libs/base/text.h"
#include "libs/object/names.h"

namespace pinnace {
namespace {

constexpr char kHugePages[] = "hugepages-";

bool IsHugePages(absl::string_view name) { return absl::StartsWith(name, kHugePages); }
bool IsCpuOrMemory(absl::string_view name) { return name == "cpu" || name == "memory"; }
// Whether a pod may set the resource for itself as a whole, in spec.resources.
bool IsPodLevelResource(absl::string_view name) { return IsCpuOrMemory(name) || IsHugePages(name); }

// Whether Kubernetes itself defines the resource.
bool IsNativeResource(absl::string_view name) {
  return !absl::StrContains(name, '/') || absl::StrContains(name, "kubernetes.io/");
}

// Whether the resource is a third party's. Its name must still be valid after a quota has put
// "requests." before it.
bool IsExtendedResource(absl::string_view name) {
  return !IsNativeResource(name) && !absl::StartsWith(name, "requests.") &&
         CheckLabelKey(absl::StrCat("requests.", name)).empty();
}

bool IsIntegerResource(absl::string_view name) {
  return IsExtendedResource(name) ||
         IsOneOf(name, {"pods", "resourcequotas", "services", "replicationcontrollers", "secrets",
                        "configmaps", "persistentvolumeclaims", "services.nodeports",
                        "services.loadbalancers"});
}

// Whether a request for the resource may be lower than its limit.
bool MayOvercommit(absl::string_view name) { return IsNativeResource(name) && !IsHugePages(name); }

// Returns the amount of a resource in `list`, or zero if the list does not have it.
Quantity AmountIn(const ResourceList& list, const std::string& name) {
  const auto found = list.find(name);
  return found == list.end() ? Quantity() : Quantity::ParseOrZero(found->second.value());
}

using Totals = absl::btree_map<std::string, Quantity>;
// ResourceRequirements::requests or ResourceRequirements::limits.
using RequestsOrLimits = const ResourceList& (v1::ResourceRequirements::*)() const;

Quantity Sum(const Quantity& a, const Quantity& b) {
  if (a.sign() == 0) return b;
  return Quantity::FromMilli(SaturatingAdd(a.MilliValue(), b.MilliValue()), a.style());
}

// Returns the most that a pod's containers request, or are limited to, at any one time.
Totals ContainerTotals(const v1::PodSpec& spec, RequestsOrLimits amounts_of) {
  Totals running;
  Totals peaks;
  const auto add = [&](const v1::Container& container, bool keeps_running) {
    for (const auto& [name, text] : (container.resources().*amounts_of)()) {
      const Quantity total = Sum(running[name], Quantity::ParseOrZero(text.value()));
      if (keeps_running) running[name] = total;
      peaks[name] = std::max(total, peaks[name]);
    }
  };
  for (const v1::Container& container : spec.init_containers()) {
    add(container, IsSidecar(container));
  }
  for (const v1::Container& container : spec.containers()) {
    add(container, /*keeps_running=*/true);
  }
  return peaks;
}

void SetIfAbsent(ResourceList& list, const std::string& name, const std::string& amount) {
  if (!list.contains(name)) list[name].set_value(amount);
}

// Fills in spec.resources from the containers' totals, and then its requests from its limits.
void DefaultPodLevel(v1::PodSpec& spec) {
  ResourceList& limits = *spec.mutable_resources()->mutable_limits();
  ResourceList& requests = *spec.mutable_resources()->mutable_requests();
  if (limits.empty() && requests.empty()) return;
  for (const auto& [name, total] : ContainerTotals(spec, &v1::ResourceRequirements::limits)) {
    if (IsHugePages(name) && !requests.contains(name)) SetIfAbsent(limits, name, total.ToString());
  }
  if (limits.empty()) return;
  for (const auto& [name, total] : ContainerTotals(spec, &v1::ResourceRequirements::requests)) {
    if (IsCpuOrMemory(name)) SetIfAbsent(requests, name, total.ToString());
  }
  for (const auto& [name, limit] : limits) {
    if (IsPodLevelResource(name)) SetIfAbsent(requests, name, limit.value());
  }
}

void ValidateContainerResourceName(absl::string_view name, const FieldPath& path,
                                   FieldErrors& errors) {
  if (!ValidateText(name, CheckLabelKey, path, errors)) return;
  if (!absl::StrContains(name, '/')) {
    if (IsPodLevelResource(name) || name == "ephemeral-storage") return;
    errors.Invalid(path, name,
                   "must be cpu, memory, ephemeral-storage, hugepages-SIZE, or a name with a "
                   "domain, such as example.com/gpu");
  } else if (!IsNativeResource(name) && !IsExtendedResource(name)) {
    errors.Invalid(path, name, "the domain is too long, or starts with 'requests.'");
  }
}

void ValidatePodResourceName(absl::string_view name, const FieldPath& path, FieldErrors& errors) {
  if (!ValidateText(name, CheckLabelKey, path, errors) || IsPodLevelResource(name)) return;
  errors.NotSupported(path, name, {"cpu", kHugePages, "memory"});
}

using NameCheck = void (*)(absl::string_view name, const FieldPath& path, FieldErrors& errors);

std::optional<Quantity> ValidateResourceEntry(const ResourceList::value_type& entry,
                                              NameCheck check_name, const FieldPath& list,
                                              FieldErrors& errors) {
  const FieldPath path = list.Key(entry.first);
  check_name(entry.first, path, errors);
  std::optional<Quantity> amount = ValidateAmount(entry.first, entry.second, path, errors);
  if (amount && IsHugePages(entry.first)) {
    const Quantity page = Quantity::ParseOrZero(absl::StripPrefix(entry.first, kHugePages));
    if (page.sign() <= 0 || !page.IsInteger() || amount->Value() % page.Value() != 0) {
      errors.Invalid(path, entry.second.value(), "must be a whole number of pages of that size");
    }
  }
  return amount;
}

void ValidateRequirements(const v1::ResourceRequirements& resources, NameCheck check_name,
                          const FieldPath& path, FieldErrors& errors) {
  const FieldPath limits = path.Child("limits");
  const FieldPath requests = path.Child("requests");
  bool has_huge_pages = false;
  bool has_cpu_or_memory = false;
  const auto validate = [&](const ResourceList::value_type& entry, const FieldPath& list) {
    has_huge_pages |= IsHugePages(entry.first);
    has_cpu_or_memory |= IsCpuOrMemory(entry.first);
    return ValidateResourceEntry(entry, check_name, list, errors);
  };
  for (const auto* entry : SortedEntries(resources.limits())) validate(*entry, limits);
  for (const auto* entry : SortedEntries(resources.requests())) {
    const std::string& name = entry->first;
    const std::optional<Quantity> request = validate(*entry, requests);
    if (!request) continue;
    const bool may_overcommit = MayOvercommit(name);
    if (!resources.limits().contains(name)) {
      if (!may_overcommit) {
        errors.Required(limits, absl::StrCat(name, " needs a limit, equal to its request"));
      }
      continue;
    }
    const Quantity limit = AmountIn(resources.limits(), name);
    const bool fits_limit = may_overcommit ? *request <= limit : *request == limit;
    if (!fits_limit) {
      errors.Invalid(requests, entry->second.value(),
                     absl::StrCat(may_overcommit ? "must not exceed the " : "must equal the ", name,
                                  " limit of ", limit.ToString()));
    }
  }
  if (has_huge_pages && !has_cpu_or_memory) {
    errors.Forbidden(path, "huge pages need a request or limit of cpu or memory beside them");
  }
}

// Validates the resource claims that a container uses. It may use a whole claim once, or else each
// of the claim's requests once. `known` are the names in the pod's resourceClaims.
void ValidateClaims(const Repeated<v1::ResourceClaim>& claims, const NameSet& known,
                    const FieldPath& list, FieldErrors& errors) {
  NameSet used_whole;
  NameSet used_in_part;
  absl::flat_hash_set<std::pair<absl::string_view, absl::string_view>> used_requests;
  for (int i = 0; i < claims.size(); ++i) {
    const v1::ResourceClaim& claim = claims[i];
    const FieldPath path = list.Index(i);
    if (!ValidatePresent(claim.name(), path, errors)) continue;
    bool repeated = used_whole.contains(claim.name());
    if (claim.request().empty()) {
      repeated |= used_in_part.contains(claim.name());
      used_whole.insert(claim.name());
    } else {
      ValidateText(claim.request(), CheckDnsLabel, path.Child("request"), errors);
      const bool is_new_request = used_requests.emplace(claim.name(), claim.request()).second;
      repeated |= !is_new_request;
      used_in_part.insert(claim.name());
    }
    if (repeated) errors.Duplicate(path, claim.name());
    if (!known.contains(claim.name())) errors.NotFound(path, claim.name());
  }
}

// Validates that a pod-level amount, if it is set, is at least the containers' total.
void ValidateCoversTotal(const ResourceList& pod_level, const std::string& name,
                         const Quantity& total, const FieldPath& list, FieldErrors& errors) {
  if (!pod_level.contains(name) || AmountIn(pod_level, name) >= total) return;
  errors.Invalid(list.Key(name), pod_level.at(name).value(),
                 absl::StrCat("must cover the containers' total of ", total.ToString()));
}

void ValidatePodCoversContainers(const v1::PodSpec& spec, const FieldPath& path,
                                 FieldErrors& errors) {
  const ResourceList& limits = spec.resources().limits();
  for (const auto& [name, total] : ContainerTotals(spec, &v1::ResourceRequirements::requests)) {
    ValidateCoversTotal(spec.resources().requests(), name, total, path.Child("requests"), errors);
  }
  for (const auto& [name, total] : ContainerTotals(spec, &v1::ResourceRequirements::limits)) {
    if (IsHugePages(name)) ValidateCoversTotal(limits, name, total, path.Child("limits"), errors);
  }
  for (int i = 0; i < spec.containers_size(); ++i) {
    for (const auto* entry : SortedEntries(spec.containers(i).resources().limits())) {
      const std::string& name = entry->first;
      if (limits.contains(name) &&
          Quantity::ParseOrZero(entry->second.value()) > AmountIn(limits, name)) {
        errors.Invalid(
            path.Child("containers").Index(i).Key(name).Child("limits"), entry->second.value(),
            absl::StrCat("must not exceed the pod's limit of ", limits.at(name).value()));
      }
    }
  }
}

}  // namespace

void RoundResources(ResourceList& list) {
  for (auto& [name, text] : list) {
    // In canonical spelling, only the characters u, n, "-" and "." mark an amount that may be finer
    // than a thousandth.
    if (text.value().find_first_of("un-.") == std::string::npos) continue;
    const absl::StatusOr<Quantity> amount = Quantity::Parse(text.value());
    if (amount.ok()) text.set_value(amount->RoundedToMilli().ToString());
  }
}

void DefaultRequests(v1::PodSpec& spec) {
  for (auto* containers : {spec.mutable_containers(), spec.mutable_init_containers()}) {
    for (v1::Container& container : *containers) {
      for (const auto& [name, limit] : container.resources().limits()) {
        SetIfAbsent(*container.mutable_resources()->mutable_requests(), name, limit.value());
      }
    }
  }
  if (spec.has_resources()) DefaultPodLevel(spec);
}

std::optional<Quantity> ValidateAmount(absl::string_view name,
                                       const google::protobuf::StringValue& text,
                                       const FieldPath& path, FieldErrors& errors) {
  std::optional<Quantity> amount = ValidateQuantity(text, path, errors);
  if (!amount) return amount;
  if (amount->sign() < 0) errors.Invalid(path, text.value(), "must not be negative");
  if (!amount->IsInteger() && IsIntegerResource(name)) {
    errors.Invalid(path, text.value(), "must be a whole number");
  }
  return amount;
}

void ValidateQuantities(const ResourceList& list, const FieldPath& path, FieldErrors& errors) {
  for (const auto* entry : SortedEntries(list)) {
    ValidateQuantity(entry->second, path.Key(entry->first), errors);
  }
}

void ValidateContainerResources(const v1::ResourceRequirements& resources, const NameSet& claims,
                                const FieldPath& path, FieldErrors& errors) {
  ValidateRequirements(resources, ValidateContainerResourceName, path, errors);
  ValidateClaims(resources.claims(), claims, path.Child("claims"), errors);
}

void ValidatePodResources(const v1::PodSpec& spec, const FieldPath& path, FieldErrors& errors) {
  if (!spec.overhead().empty()) {
    v1::ResourceRequirements as_limits;
    *as_limits.mutable_limits() = spec.overhead();
    ValidateRequirements(as_limits, ValidateContainerResourceName, path.Child("overhead"), errors);
  }
  if (!spec.has_resources()) return;
  const FieldPath resources = path.Child("resources");
  if (spec.os().name() == "windows") {
    errors.Forbidden(resources, "a Windows pod sets resources on its containers only");
    return;
  }
  if (!spec.resources().claims().empty()) {
    errors.Forbidden(resources.Child("claims"), "claims belong in a container's resources");
  }
  ValidateRequirements(spec.resources(), ValidatePodResourceName, resources, errors);
  ValidatePodCoversContainers(spec, resources, errors);
}

}  // namespace pinnace
