#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/pinnace/drill/referee.h"

namespace pinnace::drill {

// One run of one drill.
struct TestCase {
  std::string drill;
  std::string name;  // "virtual, seed 7"
  absl::Duration took;
  std::string output;
  std::optional<Outcome::Failure> failure;
  std::string error;  // Why it could not be carried out.
};

std::string JUnitReport(const std::vector<TestCase>& cases);

}  // namespace pinnace::drill
