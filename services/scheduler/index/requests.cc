#include "services/scheduler/index/requests.h"

#include <string>
#include <utility>

#include <absl/strings/str_cat.h>

namespace pinnace::scheduler {
namespace {

constexpr CpuAndMemory kPadding = {.cpu = 100, .memory = int64_t{200} << 20};

CpuAndMemory WithDefaultRequests(const v1::PodSpec& spec, Amounts padding, bool pod_level) {
  Amounts amounts = PodRequests(spec, {.if_absent = std::move(padding), .pod_level = pod_level});
  return TakeCpuAndMemory(amounts);
}

Requests Count(const v1::PodSpec& spec) {
  Requests requests{.others = PodRequests(spec)};
  Amounts padding = {{"cpu", kPadding.cpu}, {"memory", kPadding.memory}};
  requests.padded_incoming = WithDefaultRequests(spec, padding, /*pod_level=*/false);
  requests.padded_placed = requests.padded_incoming;
  if (!spec.resources().requests().empty()) {
    // With pod-level requests, only a resource that is requested nowhere is padded.
    for (const auto& [name, amount] : requests.others) padding.erase(name);
    requests.padded_placed = WithDefaultRequests(spec, padding, /*pod_level=*/true);
  }
  requests.exact = TakeCpuAndMemory(requests.others);
  absl::erase_if(requests.others, [](const auto& entry) { return entry.second == 0; });
  return requests;
}

}  // namespace

std::shared_ptr<const Requests> RequestsPool::Of(const v1::PodSpec& spec) {
  Requests requests = Count(spec);
  std::string key;
  for (const CpuAndMemory& each :
       {requests.exact, requests.padded_incoming, requests.padded_placed}) {
    absl::StrAppend(&key, each.cpu, " ", each.memory, " ");
  }
  for (const auto& [name, amount] : requests.others) absl::StrAppend(&key, name, "=", amount, " ");
  return pool_.Get(key, [&](absl::string_view) {
    requests.id = ++last_id_;
    return std::move(requests);
  });
}

CpuAndMemory TakeCpuAndMemory(Amounts& amounts) {
  const auto take = [&](absl::string_view name) -> int64_t {
    const auto entry = amounts.extract(name);
    return entry ? entry.mapped() : 0;
  };
  return {.cpu = take("cpu"), .memory = take("memory")};
}

}  // namespace pinnace::scheduler
