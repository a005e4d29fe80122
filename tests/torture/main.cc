// Seeded random workloads and faults, with Pinnace's invariants checked after every change.

#include <absl/strings/str_format.h>

#include "libs/base/command_line.h"
#include "tests/torture/torture.h"

int main(int argc, char** argv) {
  int first = 1;
  int count = 1;
  bool trace = false;
  pinnace::Command program("pinnace-torture",
                           "Breaks clusters at random, and checks the invariants.");
  program.Option("--seed", first, "The first seed (default: 1)").Between(0, 1'000'000'000);
  program.Option("--seeds", count, "How many (default: 1)").Between(1, 1'000'000'000);
  program.Flag("--trace", trace, "Print each fault and change");
  program.OnCheck([&] {
    int failed = 0;
    pinnace::torture::Verdict total;
    for (int seed = first; seed < first + count; ++seed) {
      const pinnace::torture::Verdict verdict = pinnace::torture::Torture(seed, trace);
      total.changes += verdict.changes;
      total.faults += verdict.faults;
      if (!verdict.violation) continue;
      ++failed;
      absl::PrintF("%s; replay with --seed %d --trace\n", *verdict.violation, seed);
    }
    absl::PrintF("%d of %d seeds failed, in %d changes and %d faults and healings\n", failed, count,
                 total.changes, total.faults);
    return failed == 0;
  });
  return program.Main(argc, argv);
}
