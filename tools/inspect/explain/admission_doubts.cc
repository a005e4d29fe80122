#include "tools/inspect/explain/admission_doubts.h"

#include <map>

#include <absl/algorithm/container.h>
#include <absl/status/status.h>
#include <absl/strings/str_cat.h>

#include "libs/codec/object_json.h"
#include "libs/object/encode.h"
#include "libs/object/quantity.h"
#include "libs/views/resources.h"

namespace pinnace::inspect {
namespace {

// Amounts in thousandths, by the name of the resource.
using MilliAmounts = std::map<std::string, int64_t>;

MilliAmounts MilliAmountsOf(const Json& list) {
  MilliAmounts amounts;
  for (const auto& [name, text] : TextMembersOf(list)) {
    amounts[name] = Quantity::ParseOrZero(text).MilliValue();
  }
  return amounts;
}

MilliAmounts MilliAmountsOf(const ResourceList& list) {
  MilliAmounts amounts;
  for (const auto& [name, text] : list) {
    amounts[name] = Quantity::ParseOrZero(text.value()).MilliValue();
  }
  return amounts;
}

// For each resource, returns its value in the first of the named fields that sets it. `item` is an
// item of a LimitRange's spec.limits.
std::map<std::string, std::string> FirstValuesIn(const Json& item,
                                                 std::initializer_list<absl::string_view> fields) {
  std::map<std::string, std::string> defaults;
  for (const absl::string_view field : fields) {
    defaults.merge(TextMembersOf(MemberAt(item, {field})));
  }
  return defaults;
}

std::map<std::string, std::string> DefaultRequestsIn(const Json& item) {
  return FirstValuesIn(item, {"defaultRequest", "default", "max", "min"});
}

std::optional<std::string> WhatItemWouldDo(const Json& item, const v1::Container& container) {
  MilliAmounts requests = MilliAmountsOf(container.resources().requests());
  for (const auto& [name, text] : DefaultRequestsIn(item)) {
    if (!requests.contains(name)) return absl::StrCat("gives a default request of ", name);
  }
  MilliAmounts limits = MilliAmountsOf(container.resources().limits());
  for (const auto& [name, text] : FirstValuesIn(item, {"default", "max"})) {
    limits.emplace(name, Quantity::ParseOrZero(text).MilliValue());
  }
  for (const auto& [name, maximum] : MilliAmountsOf(MemberAt(item, {"max"}))) {
    if (requests[name] > maximum || limits[name] > maximum) {
      return absl::StrCat("has a lower max of ", name);
    }
  }
  for (const auto& [name, minimum] : MilliAmountsOf(MemberAt(item, {"min"}))) {
    if (requests[name] < minimum) return absl::StrCat("has a higher min of ", name);
  }
  for (const auto& [name, limit] : limits) {
    if (requests[name] > limit) {
      return absl::StrCat("gives a limit of ", name, " below the request");
    }
  }
  for (const auto& [name, ratio] : MilliAmountsOf(MemberAt(item, {"maxLimitRequestRatio"}))) {
    const auto request = static_cast<double>(requests[name]);
    const auto limit = static_cast<double>(limits[name]);
    // `ratio` is in thousandths, so the limit is scaled to match.
    if (limit == 0 || limit * 1000 > request * static_cast<double>(ratio)) {
      return absl::StrCat("has a lower maxLimitRequestRatio of ", name);
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> WhatLimitRangeWouldDo(const Json& limit_range, const v1::PodSpec& pod) {
  for (const Json& item : ItemsOf(MemberAt(limit_range, {"spec", "limits"}))) {
    const absl::string_view type = StringMember(item, "type");
    if (type == "Pod") return "has bounds for a whole pod";
    if (type != "Container") continue;
    for (const auto* containers : {&pod.init_containers(), &pod.containers()}) {
      for (const v1::Container& container : *containers) {
        if (const std::optional<std::string> what = WhatItemWouldDo(item, container)) {
          return absl::StrCat(*what, " for the container ", container.name());
        }
      }
    }
  }
  return std::nullopt;
}

std::optional<std::string> WhatRuntimeClassWouldDo(const Json& runtime_class,
                                                   const v1::PodSpec& pod) {
  if (MilliAmountsOf(MemberAt(runtime_class, {"overhead", "podFixed"})) !=
      MilliAmountsOf(pod.overhead())) {
    return "sets an overhead";
  }
  for (const auto& [key, value] :
       TextMembersOf(MemberAt(runtime_class, {"scheduling", "nodeSelector"}))) {
    const auto own = pod.node_selector().find(key);
    if (own == pod.node_selector().end() || own->second != value) return "adds a node selector";
  }
  for (const Json& item : ItemsOf(MemberAt(runtime_class, {"scheduling", "tolerations"}))) {
    v1::Toleration added;
    const absl::Status parsed = FromJson(item, added);
    if (!parsed.ok()) return "adds a toleration";
    const auto is_same = [&](const v1::Toleration& own) { return Encode(own) == Encode(added); };
    if (absl::c_none_of(pod.tolerations(), is_same)) return "adds a toleration";
  }
  return std::nullopt;
}

std::optional<std::string> DefaultRequestOf(const Json& limit_range, const std::string& resource) {
  for (const Json& item : ItemsOf(MemberAt(limit_range, {"spec", "limits"}))) {
    if (StringMember(item, "type") != "Container") continue;
    const std::map<std::string, std::string> defaults = DefaultRequestsIn(item);
    if (defaults.contains(resource)) return defaults.at(resource);
  }
  return std::nullopt;
}

}  // namespace pinnace::inspect
