#include "tools/plan/survival.h"

#include <deque>
#include <map>
#include <optional>
#include <thread>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/faults/faults.h"
#include "libs/object/well_known.h"
#include "libs/text/json.h"
#include "tools/plan/forecast.h"
#include "tools/plan/forked_task.h"

namespace pinnace::plan {
namespace {

// A trial's result reaches the parent process as JSON. This form is private to this file, and holds
// every field, unlike the JSON that users see.
Json PackWorkload(const inspect::WorkloadName& workload) {
  return {{"ns", workload.ns}, {"name", workload.name}, {"kind", workload.kind}};
}

inspect::WorkloadName UnpackWorkload(const Json& packed) {
  return {.ns = std::string(StringMember(packed, "ns")),
          .name = std::string(StringMember(packed, "name")),
          .kind = std::string(StringMember(packed, "kind"))};
}

Json PackLoss(const SingleLoss& loss) {
  boost::json::array harmed;
  for (const Harm& harm : loss.harmed) {
    harmed.push_back({{"workload", PackWorkload(harm.workload)},
                      {"before", harm.ready_before},
                      {"at_loss", harm.ready_at_loss},
                      {"after", harm.ready_after},
                      {"wanted", harm.wanted},
                      {"reason", harm.reason}});
  }
  boost::json::array doubts;
  for (const Doubt& doubt : loss.doubts) {
    doubts.push_back({{"workload", PackWorkload(doubt.workload)}, {"reason", doubt.reason}});
  }
  return {{"lost", loss.lost}, {"harmed", std::move(harmed)}, {"doubts", std::move(doubts)}};
}

SingleLoss UnpackLoss(const Json& packed) {
  SingleLoss loss{.lost = std::string(StringMember(packed, "lost"))};
  for (const Json& harm : packed.at("harmed").as_array()) {
    loss.harmed.push_back({.workload = UnpackWorkload(harm.at("workload")),
                           .ready_before = harm.at("before").to_number<int>(),
                           .ready_at_loss = harm.at("at_loss").to_number<int>(),
                           .ready_after = harm.at("after").to_number<int>(),
                           .wanted = harm.at("wanted").to_number<int>(),
                           .reason = std::string(StringMember(harm, "reason"))});
  }
  for (const Json& doubt : packed.at("doubts").as_array()) {
    loss.doubts.insert({.workload = UnpackWorkload(doubt.at("workload")),
                        .reason = std::string(StringMember(doubt, "reason"))});
  }
  return loss;
}

// Returns the names of the nodes that each loss takes, by "node/NAME" or "zone/NAME".
std::map<std::string, std::vector<std::string>> NodesByDomain(const ObjectTable& nodes,
                                                              FailureDomain domain) {
  std::map<std::string, std::vector<std::string>> names;
  for (const auto& [key, node] : nodes) {
    if (domain == FailureDomain::kNode) {
      names[NodeTarget(key.name)].push_back(key.name);
    } else if (const std::optional<absl::string_view> zone = node->labels().Find(kZoneLabel)) {
      names[absl::StrCat("zone/", *zone)].push_back(key.name);
    }
  }
  return names;
}

ForkedTask StartTrial(ClusterCopy& copy, const std::string& lost,
                      const std::vector<std::string>& nodes) {
  return ForkedTask([&] {
    // A forecast fails only because of a manifest or a drain, and this change has neither.
    Forecast forecast = ForecastChange(copy, {.lose = nodes}).value();
    return WriteJson(PackLoss({lost, std::move(forecast.harmed), std::move(forecast.doubts)}));
  });
}

}  // namespace

absl::StatusOr<std::vector<SingleLoss>> TrySingleLosses(ClusterCopy& copy, FailureDomain domain) {
  const auto nodes_by_domain = NodesByDomain(copy.index().objects().Of(kinds::kNode), domain);
  if (nodes_by_domain.empty()) {
    return absl::FailedPreconditionError(domain == FailureDomain::kZone
                                             ? absl::StrCat("no node has the label ", kZoneLabel)
                                             : "there is no node");
  }
  std::vector<SingleLoss> losses;
  std::deque<ForkedTask> running;
  const auto join_oldest = [&] {
    const absl::StatusOr<Json> packed = ParseJson(running.front().Join());
    running.pop_front();
    if (packed.ok()) losses.push_back(UnpackLoss(*packed));
  };
  for (const auto& [lost, nodes] : nodes_by_domain) {
    if (running.size() > std::thread::hardware_concurrency()) join_oldest();
    running.push_back(StartTrial(copy, lost, nodes));
  }
  while (!running.empty()) join_oldest();
  if (losses.size() < nodes_by_domain.size()) {
    return absl::InternalError("a trial could not be run; is memory short?");
  }
  return losses;
}

}  // namespace pinnace::plan
