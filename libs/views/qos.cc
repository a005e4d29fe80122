#include "libs/views/qos.h"

#include <string>

#include "libs/object/quantity.h"
#include "libs/views/resources.h"

namespace pinnace {
namespace {

Quantity QuantityOrZero(const ResourceList& list, const std::string& name) {
  const auto found = list.find(name);
  return found == list.end() ? Quantity() : Quantity::ParseOrZero(found->second.value());
}

}  // namespace

absl::string_view QosClassOf(const v1::PodSpec& spec) {
  bool best_effort = true;
  bool guaranteed = true;
  const auto consider = [&](const v1::ResourceRequirements& resources) {
    for (const std::string name : {"cpu", "memory"}) {
      const Quantity request = QuantityOrZero(resources.requests(), name);
      const Quantity limit = QuantityOrZero(resources.limits(), name);
      if (request.sign() > 0 || limit.sign() > 0) best_effort = false;
      if (limit.sign() <= 0 || request != limit) guaranteed = false;
    }
  };
  if (spec.has_resources()) {
    consider(spec.resources());
  } else {
    for (const v1::Container& container : spec.containers()) consider(container.resources());
    for (const v1::Container& container : spec.init_containers()) consider(container.resources());
  }
  if (best_effort) return "BestEffort";
  return guaranteed ? "Guaranteed" : "Burstable";
}

}  // namespace pinnace
