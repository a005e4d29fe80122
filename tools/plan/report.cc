#include "tools/plan/report.h"

#include <absl/strings/str_join.h>

#include "libs/text/table.h"

namespace pinnace::plan {
namespace {

namespace json = boost::json;

// In the order of PodFate::Type.
constexpr const char* kFateNames[] = {"created", "moved",   "preempted",
                                      "deleted", "pending", "stuck"};

std::string Text(const Json& object, const char* key) {
  return std::string(StringMember(object, key));
}

std::string InNamespace(const Json& item, const char* key) {
  const std::string ns = Text(item, "namespace");
  return ns.empty() || ns == "default" ? Text(item, key)
                                       : absl::StrCat(Text(item, key), " (", ns, ")");
}

std::string HarmLines(const Json& harmed, absl::string_view indent) {
  std::string text;
  for (const Json& harm : harmed.as_array()) {
    absl::StrAppend(&text, indent, InNamespace(harm, "workload"), " ", Text(harm, "reason"), "\n");
  }
  return text;
}

std::string DoubtLines(const Json& doubts, absl::string_view indent) {
  std::string text;
  for (const Json& doubt : doubts.as_array()) {
    absl::StrAppend(&text, indent, InNamespace(doubt, "workload"),
                    " is in doubt: ", Text(doubt, "reason"), "\n");
  }
  return text;
}

}  // namespace

json::array DoubtsToJson(const std::set<Doubt>& doubts) {
  json::array list;
  for (const Doubt& doubt : doubts) {
    list.push_back({{"namespace", doubt.workload.ns},
                    {"workload", doubt.workload.ToString()},
                    {"reason", doubt.reason}});
  }
  return list;
}

json::array HarmsToJson(const std::vector<Harm>& harmed) {
  json::array list;
  for (const Harm& harm : harmed) {
    list.push_back({{"namespace", harm.workload.ns},
                    {"workload", harm.workload.ToString()},
                    {"readyBefore", harm.before},
                    {"readyAtLoss", harm.lowest},
                    {"readyAfter", harm.after},
                    {"wanted", harm.wanted},
                    {"reason", harm.reason}});
  }
  return list;
}

json::object ForecastToJson(const Forecast& forecast) {
  json::object all = {{"ok", forecast.is_clean()}};
  for (const char* name : kFateNames) all[name] = json::array();
  for (const PodFate& fate : forecast.pods) {
    all[kFateNames[static_cast<int>(fate.type)]].as_array().push_back(
        {{"namespace", fate.pod.ns},
         {"pod", fate.pod.name},
         {"workload", fate.workload.ToString()},
         {"from", fate.from},
         {"to", fate.to},
         {"reason", fate.reason}});
  }
  all["harmed"] = HarmsToJson(forecast.harmed);
  all["doubts"] = DoubtsToJson(forecast.doubts);
  return all;
}

std::string ForecastText(const json::object& forecast) {
  Table table;
  table.Add({"CHANGE", "POD", "FROM", "TO", "REASON"});
  std::vector<std::string> totals;
  for (const char* name : kFateNames) {
    const json::array& pods = forecast.at(name).as_array();
    if (!pods.empty()) totals.push_back(absl::StrCat(pods.size(), " ", name));
    for (const Json& pod : pods) {
      const auto cell = [&](const char* key) {
        return Text(pod, key).empty() ? "-" : Text(pod, key);
      };
      table.Add({name, InNamespace(pod, "pod"), cell("from"), cell("to"), cell("reason")});
    }
  }
  const std::string pods =
      totals.empty() ? "No pod would change.\n"
                     : absl::StrCat(table.Take(), "\nPods: ", absl::StrJoin(totals, ", "), ".\n");
  return pods + HarmLines(forecast.at("harmed"), "") + DoubtLines(forecast.at("doubts"), "");
}

std::string SurvivalText(const json::object& survival) {
  std::string text;
  const json::array& losses = survival.at("losses").as_array();
  int harmful = 0;
  int doubtful = 0;
  for (const Json& loss : losses) {
    const std::string lines =
        HarmLines(loss.at("harmed"), "  ") + DoubtLines(loss.at("doubts"), "  ");
    if (lines.empty()) continue;
    ++(loss.at("harmed").as_array().empty() ? doubtful : harmful);
    absl::StrAppend(&text, "Without ", Text(loss, "lost"), ":\n", lines, "\n");
  }
  if (text.empty()) {
    return absl::StrCat("Every workload survives each single loss (", losses.size(), " tried).\n");
  }
  if (harmful > 0) {
    absl::StrAppend(&text, "Some workload does not survive ", harmful, " of the ", losses.size(),
                    " single losses.\n");
  }
  if (doubtful > 0) {
    absl::StrAppend(&text, "The outcome of ", doubtful, " of the ", losses.size(),
                    " single losses is not known.\n");
  }
  return text;
}

}  // namespace pinnace::plan
