// Explains rejections for host ports that are taken, resources that are short, and claims that are
// on another node.

#include <algorithm>
#include <limits>

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "libs/object/quantity.h"
#include "services/scheduler/explain/words.h"

namespace pinnace::scheduler {
namespace {

using Pods = std::vector<const IndexedPod*>;

constexpr int64_t kMebibyte = 1 << 20;

bool IsInBytes(absl::string_view resource) {
  return resource == "memory" || resource == "ephemeral-storage" ||
         absl::StartsWith(resource, "hugepages-");
}

std::string ExactAmount(absl::string_view resource, absl::int128 wide) {
  const auto amount =
      static_cast<int64_t>(std::clamp<absl::int128>(wide, 0, std::numeric_limits<int64_t>::max()));
  if (resource == "cpu") return Quantity::FromMilli(amount).ToString();
  const std::string decimal = Quantity::FromValue(amount, Quantity::Style::kDecimal).ToString();
  if (!IsInBytes(resource)) return decimal;
  const std::string binary = Quantity::FromValue(amount, Quantity::Style::kBinary).ToString();
  return amount % kMebibyte == 0 || binary.size() < decimal.size() ? binary : decimal;
}

// Rounds bytes down to whole mebibytes, unless they are whole megabytes. A sum of both units would
// be hard to read.
absl::int128 Rounded(absl::string_view resource, absl::int128 amount) {
  if (!IsInBytes(resource) || amount < kMebibyte || amount % 1'000'000 == 0) return amount;
  return amount - amount % kMebibyte;
}

std::string Amount(absl::string_view resource, absl::int128 amount) {
  const absl::int128 rounded = Rounded(resource, amount);
  return (rounded == amount ? "" : "about ") + ExactAmount(resource, rounded);
}

template <typename Edit>
void EditContainers(v1::PodSpec& spec, Edit edit) {
  for (auto* containers : {spec.mutable_init_containers(), spec.mutable_containers()}) {
    for (v1::Container& container : *containers) edit(container);
  }
}

// Scales every request for the resource by `to` / `from`.
void ScaleRequests(v1::PodSpec& spec, const std::string& resource, int64_t to, int64_t from) {
  const auto scale = [&](v1::ResourceRequirements& resources) {
    if (!resources.requests().contains(resource)) return;
    const absl::int128 scaled = absl::int128(AmountsOf(resources.requests())[resource]) * to / from;
    (*resources.mutable_requests())[resource].set_value(ExactAmount(resource, scaled));
  };
  EditContainers(spec, [&](v1::Container& container) { scale(*container.mutable_resources()); });
  if (spec.has_resources()) scale(*spec.mutable_resources());
}

// Returns the fewest of `pods` whose removal frees `amount`, or none if they cannot free that much.
// The final pod chosen is the smallest that frees the remainder.
Pods FewestThatFree(Pods pods, const std::string& resource, absl::int128 amount) {
  const auto size = [&](const IndexedPod* pod) { return pod->compiled->requests->Of(resource); };
  absl::c_stable_sort(pods, [&](auto* a, auto* b) { return size(a) < size(b); });
  Pods chosen;
  while (amount > 0) {
    if (pods.empty()) return {};
    const auto next =
        std::find_if(pods.begin(), pods.end() - 1, [&](auto* pod) { return size(pod) >= amount; });
    amount -= size(*next);
    chosen.push_back(*next);
    pods.erase(next);
  }
  return chosen;
}

std::optional<Cause> Shortage(const Case& given, NodeId node, const std::string& resource) {
  const int64_t request = given.candidate.pod.requests->Of(resource);
  const auto [taken, allocatable] = given.index.loads()[node].Of(resource);
  const absl::int128 lacking = taken + request - allocatable;
  if (request <= 0 || lacking <= 0 || given.profile.config.options.fit.Ignores(resource)) {
    return std::nullopt;
  }

  Cause cause{
      .summary =
          absl::StrCat("not enough ", resource, " for a request of ", Amount(resource, request)),
      .detail = allocatable == 0 ? "it has none"
                                 : absl::StrCat(Amount(resource, allocatable - taken), " of ",
                                                Amount(resource, allocatable), " is free, ",
                                                Amount(resource, lacking), " short"),
      .distance = static_cast<double>(lacking) / static_cast<double>(request)};
  const int64_t overhead = AmountsOf(given.pod.spec().overhead())[resource];
  if (const absl::int128 room = Rounded(resource, allocatable - taken - overhead);
      room > 0 && request > overhead) {
    cause.fixes.push_back(
        {.words = absl::StrCat("request ", Amount(resource, room), " of ", resource, ", not ",
                               Amount(resource, request - overhead)),
         .edit_pod = [=](v1::PodSpec& spec) {
           ScaleRequests(spec, resource, static_cast<int64_t>(room), request - overhead);
         }});
  }
  std::ranges::move(MovingAway(FewestThatFree(given.index.PodsOn(node), resource, lacking)),
                    std::back_inserter(cause.fixes));
  return cause;
}

Cause Fullness(const Case& given, NodeId node) {
  const NodeLoad& load = given.index.loads()[node];
  Pods pods = given.index.PodsOn(node);
  absl::c_stable_sort(
      pods, [](auto* a, auto* b) { return a->compiled->priority < b->compiled->priority; });
  pods.resize(load.max_pods > 0 ? load.pods - load.max_pods + 1 : 0);
  return {.summary = "no room for another pod",
          .detail = absl::StrCat("it has ", load.pods, ", and takes ", load.max_pods),
          .fixes = MovingAway(pods)};
}

void DropHostPort(v1::PodSpec& spec, int number) {
  EditContainers(spec, [&](v1::Container& container) {
    for (v1::ContainerPort& port : *container.mutable_ports()) {
      if (port.host_port() == number) port.clear_host_port();
    }
  });
}

}  // namespace

Examiner ExaminePorts(const Case& given) {
  return [&given](NodeId node) {
    std::vector<Cause> causes;
    for (const HostPort& wanted : given.candidate.pod.host_ports) {
      Pods holders = given.index.PodsOn(node);
      std::erase_if(holders, [&](const IndexedPod* pod) {
        return absl::c_none_of(pod->compiled->host_ports,
                               [&](const HostPort& held) { return held.ConflictsWith(wanted); });
      });
      if (holders.empty()) continue;
      const std::string port = absl::StrCat("host port ", wanted.port, "/", wanted.protocol);
      Cause& cause = causes.emplace_back(Cause{.summary = port + " is taken",
                                               .detail = "by " + ListInProse(holders),
                                               .fixes = MovingAway(holders)});
      // On the host's network, a container's port is a host port whatever the pod says.
      if (given.pod.spec().host_network()) continue;
      cause.fixes.insert(
          cause.fixes.begin(),
          {.words = "do without " + port,
           .edit_pod = [number = wanted.port](v1::PodSpec& spec) { DropHostPort(spec, number); }});
    }
    return causes;
  };
}

Examiner ExamineClaims(const Case& given) {
  return [&given](NodeId node) {
    std::vector<Cause> causes;
    for (const ObjectKey& key : given.candidate.pod.claims) {
      const ObjectPtr& claim = given.index.claims().Find(key);
      const std::string subject = absl::StrCat("the claim ", key.name);
      if (claim == nullptr || claim->terminating()) {
        causes.push_back(
            {.summary = subject + (claim == nullptr ? " does not exist" : " is being deleted")});
      } else if (const auto home = given.index.claims().NodeOf(*claim, given.nodes());
                 home && *home != given.nodes().name(node)) {
        const bool gone = given.nodes().NodesNamed(*home).empty();
        causes.push_back(
            {.summary = absl::StrCat(
                 subject, " is a folder on ", *home,
                 gone ? ", which is gone; delete the claim and the pod to start afresh" : "")});
      }
    }
    return causes;
  };
}

Examiner ExamineResources(const Case& given) {
  std::vector<std::string> resources = {"cpu", "memory"};
  for (const auto& [name, amount] : given.candidate.pod.requests->others) resources.push_back(name);
  return [&given, resources](NodeId node) {
    std::vector<Cause> causes;
    const NodeLoad& load = given.index.loads()[node];
    if (load.pods >= load.max_pods) causes.push_back(Fullness(given, node));
    for (const std::string& resource : resources) {
      if (auto cause = Shortage(given, node, resource)) causes.push_back(*std::move(cause));
    }
    return causes;
  };
}

}  // namespace pinnace::scheduler
