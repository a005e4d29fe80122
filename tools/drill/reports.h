#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/drill/monitor.h"

namespace pinnace::drill {

// One run of one drill.
struct TestCase {
  std::string drill;
  std::string name;  // "virtual, seed 7"
  absl::Duration took;
  // Of many runs, these are kept only for the first, and for those that fail.
  std::optional<Outcome> outcome;
  std::string availability;  // A table.
  std::string error;         // Why it could not be carried out.

  const Outcome::Failure* failure() const {
    return outcome && outcome->failure ? &*outcome->failure : nullptr;
  }
};

// Returns a table of the workloads and then a line for each caveat. Each part that is not empty
// begins with a blank line.
std::string AvailabilityReport(const std::map<inspect::ObjectRef, Availability>& workloads,
                               const Caveats& caveats);

std::string JUnitReport(const std::vector<TestCase>& cases);
// One page, which has no script and loads nothing.
std::string HtmlReport(const std::vector<TestCase>& cases);

}  // namespace pinnace::drill
