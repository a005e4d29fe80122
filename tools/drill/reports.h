#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/drill/outcome.h"

namespace pinnace::drill {

// One run of one drill.
struct TestCase {
  std::string drill;    // The drill's name.
  std::string name;     // The run's name, such as "virtual, seed 7".
  absl::Duration took;  // By the wall clock.
  // Of a drill's runs, only the first and those that fail keep `outcome` and `availability`.
  std::optional<Outcome> outcome;
  std::string availability;  // The run's AvailabilityReport().
  std::string error;         // Why the run has no verdict, or empty if it has one.

  // Returns the run's failure, or null if it passed or has no verdict.
  const Outcome::Failure* failure() const {
    return outcome && outcome->failure ? &*outcome->failure : nullptr;
  }
};

// Returns a table of the workloads and then a line for each caveat. Each part that is not empty
// begins with a blank line.
std::string AvailabilityReport(const std::map<inspect::ObjectRef, Availability>& workloads,
                               const Caveats& caveats);

// Returns JUnit XML with one test case for each run.
std::string JUnitReport(const std::vector<TestCase>& cases);
// Returns one web page, which has no script and loads nothing.
std::string HtmlReport(const std::vector<TestCase>& cases);

}  // namespace pinnace::drill
