#include <optional>
#include <string>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "libs/text/table.h"
#include "tools/drill/reports.h"

namespace pinnace::drill {
namespace {

std::string TimeToRecoverCell(const Availability& availability) {
  if (!availability.fell_short()) return "-";
  const std::optional<absl::Duration> time = availability.time_to_recover();
  if (!time) return "not recovered";
  return absl::StrFormat("%.3fs", absl::ToDoubleSeconds(*time));
}

}  // namespace

std::string AvailabilityReport(const std::map<inspect::ObjectRef, Availability>& workloads,
                               const Caveats& caveats) {
  std::string text;
  if (!workloads.empty()) {
    Table table;
    table.Add({"WORKLOAD", "LOWEST READY", "TIME TO RECOVER"});
    for (const auto& [workload, availability] : workloads) {
      const Availability::Share lowest = availability.lowest();
      table.Add({workload.ToString(), absl::StrCat(lowest.ready, " of ", lowest.of),
                 TimeToRecoverCell(availability)});
    }
    absl::StrAppend(&text, "\n", table.Take());
  }
  if (!caveats.empty()) text += "\n";
  for (const auto& [key, caveat] : caveats) absl::StrAppend(&text, caveat, "\n");
  return text;
}

}  // namespace pinnace::drill
