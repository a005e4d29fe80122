#include "libs/views/resources.h"

#include <algorithm>

#include <absl/strings/match.h>

#include "libs/base/saturating_add.h"
#include "libs/object/quantity.h"

namespace pinnace {
namespace {

void AddAmounts(Amounts& total, const Amounts& more) {
  for (const auto& [name, amount] : more) total[name] = SaturatingAdd(total[name], amount);
}

void RaiseAmounts(Amounts& peak, const Amounts& other) {
  for (const auto& [name, amount] : other) peak[name] = std::max(peak[name], amount);
}

Amounts RequestsOf(const v1::Container& container, const RequestOptions& options) {
  Amounts requests = AmountsOf(container.resources().requests());
  requests.insert(options.if_absent.begin(), options.if_absent.end());
  return requests;
}

}  // namespace

Amounts AmountsOf(const ResourceList& list) {
  Amounts amounts;
  for (const auto& [name, text] : list) {
    const Quantity quantity = Quantity::ParseOrZero(text.value());
    amounts[name] = name == "cpu" ? quantity.MilliValue() : quantity.Value();
  }
  return amounts;
}

Amounts PodRequests(const v1::PodSpec& spec, const RequestOptions& options) {
  Amounts total;  // The sidecars so far, and in the end the containers too.
  Amounts init_peak;
  for (const v1::Container& container : spec.init_containers()) {
    Amounts requests = RequestsOf(container, options);
    if (IsSidecar(container)) {
      AddAmounts(total, requests);
    } else {
      AddAmounts(requests, total);
      RaiseAmounts(init_peak, requests);
    }
  }
  for (const v1::Container& container : spec.containers()) {
    AddAmounts(total, RequestsOf(container, options));
  }
  RaiseAmounts(total, init_peak);

  if (options.pod_level) {
    for (const auto& [name, amount] : AmountsOf(spec.resources().requests())) {
      if (name == "cpu" || name == "memory" || absl::StartsWith(name, "hugepages-")) {
        total[name] = amount;
      }
    }
  }
  AddAmounts(total, AmountsOf(spec.overhead()));
  return total;
}

}  // namespace pinnace
