#include "tools/plan/report.h"

#include <set>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/object/well_known.h"
#include "libs/text/table.h"

namespace pinnace::plan {
namespace {

struct FateName {
  PodFate::Type type;
  const char* name;
};

// The fates, in the order in which they are shown.
constexpr FateName kFateNames[] = {
    {PodFate::Type::kCreated, "created"},     {PodFate::Type::kMoved, "moved"},
    {PodFate::Type::kPreempted, "preempted"}, {PodFate::Type::kDeleted, "deleted"},
    {PodFate::Type::kPending, "pending"},     {PodFate::Type::kStuck, "stuck"},
};

boost::json::array FatesToJson(const std::vector<PodFate>& fates, PodFate::Type type) {
  boost::json::array list;
  for (const PodFate& fate : fates) {
    if (fate.type != type) continue;
    list.push_back({{"namespace", fate.pod.ns},
                    {"pod", fate.pod.name},
                    {"workload", fate.workload.ToString()},
                    {"from", fate.from},
                    {"to", fate.to},
                    {"reason", fate.reason}});
  }
  return list;
}

boost::json::array HarmsToJson(const std::vector<Harm>& harmed) {
  boost::json::array list;
  for (const Harm& harm : harmed) {
    list.push_back({{"namespace", harm.workload.ns},
                    {"workload", harm.workload.ToString()},
                    {"readyBefore", harm.ready_before},
                    {"readyAtLoss", harm.ready_at_loss},
                    {"readyAfter", harm.ready_after},
                    {"wanted", harm.wanted},
                    {"reason", harm.reason}});
  }
  return list;
}

boost::json::array DoubtsToJson(const std::set<Doubt>& doubts) {
  boost::json::array list;
  for (const Doubt& doubt : doubts) {
    list.push_back({{"namespace", doubt.workload.ns},
                    {"workload", doubt.workload.ToString()},
                    {"reason", doubt.reason}});
  }
  return list;
}

boost::json::array LossesToJson(const std::vector<SingleLoss>& losses) {
  boost::json::array list;
  for (const SingleLoss& loss : losses) {
    list.push_back({{"lost", loss.lost},
                    {"harmed", HarmsToJson(loss.harmed)},
                    {"doubts", DoubtsToJson(loss.doubts)}});
  }
  return list;
}

// Returns "web", or outside the default namespace "web (shop)".
std::string WithNamespace(const std::string& name, const std::string& ns) {
  if (ns.empty() || ns == kDefaultNamespace) return name;
  return absl::StrCat(name, " (", ns, ")");
}

std::string OrDash(const std::string& cell) { return cell.empty() ? "-" : cell; }

std::string HarmAndDoubtLines(const std::vector<Harm>& harmed, const std::set<Doubt>& doubts,
                              absl::string_view indent) {
  std::string text;
  for (const Harm& harm : harmed) {
    absl::StrAppend(&text, indent, WithNamespace(harm.workload.ToString(), harm.workload.ns), " ",
                    harm.reason, "\n");
  }
  for (const Doubt& doubt : doubts) {
    absl::StrAppend(&text, indent, WithNamespace(doubt.workload.ToString(), doubt.workload.ns),
                    " is in doubt: ", doubt.reason, "\n");
  }
  return text;
}

std::string FatesToText(const std::vector<PodFate>& fates) {
  if (fates.empty()) return "No pod would change.\n";
  Table table;
  table.Add({"CHANGE", "POD", "FROM", "TO", "REASON"});
  std::vector<std::string> totals;
  for (const auto& [type, name] : kFateNames) {
    int count = 0;
    for (const PodFate& fate : fates) {
      if (fate.type != type) continue;
      ++count;
      table.Add({name, WithNamespace(fate.pod.name, fate.pod.ns), OrDash(fate.from),
                 OrDash(fate.to), OrDash(fate.reason)});
    }
    if (count > 0) totals.push_back(absl::StrCat(count, " ", name));
  }
  return absl::StrCat(table.Take(), "\nPods: ", absl::StrJoin(totals, ", "), ".\n");
}

std::string LossesToText(const std::vector<SingleLoss>& losses) {
  std::string text;
  int harmful = 0;
  int only_doubtful = 0;
  for (const SingleLoss& loss : losses) {
    if (loss.is_clean()) continue;
    if (loss.harmed.empty()) {
      ++only_doubtful;
    } else {
      ++harmful;
    }
    absl::StrAppend(&text, "Without ", loss.lost, ":\n",
                    HarmAndDoubtLines(loss.harmed, loss.doubts, "  "), "\n");
  }
  if (text.empty()) {
    return absl::StrCat("Every workload survives each single loss (", losses.size(), " tried).\n");
  }
  if (harmful > 0) {
    absl::StrAppend(&text, "Some workload does not survive ", harmful, " of the ", losses.size(),
                    " single losses.\n");
  }
  if (only_doubtful > 0) {
    absl::StrAppend(&text, "The outcome of ", only_doubtful, " of the ", losses.size(),
                    " single losses is not known.\n");
  }
  return text;
}

}  // namespace

Json PlanToJson(const Plan& plan) {
  const Forecast& forecast = plan.forecast;
  boost::json::object json = {{"ok", plan.is_clean()}};
  for (const auto& [type, name] : kFateNames) json[name] = FatesToJson(forecast.pods, type);
  json["harmed"] = HarmsToJson(forecast.harmed);
  json["doubts"] = DoubtsToJson(forecast.doubts);
  if (!plan.losses.empty()) json["losses"] = LossesToJson(plan.losses);
  return json;
}

std::string PlanToText(const Plan& plan) {
  std::vector<std::string> parts;
  if (plan.has_change) {
    const Forecast& forecast = plan.forecast;
    parts.push_back(FatesToText(forecast.pods) +
                    HarmAndDoubtLines(forecast.harmed, forecast.doubts, ""));
  }
  if (!plan.losses.empty()) parts.push_back(LossesToText(plan.losses));
  return absl::StrJoin(parts, "\n");
}

}  // namespace pinnace::plan
