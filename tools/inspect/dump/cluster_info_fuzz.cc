// Taking the logs out of a text in UTF-8 leaves every other line with its number.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "tools/inspect/dump/cluster_info.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string input(reinterpret_cast<const char*>(data), size);
  std::string alone = input;
  pinnace::inspect::RemoveLogs(alone, "fuzz").IgnoreError();

  // The input is also tried inside a log and after one, since no file of the corpus has a log.
  const std::string whole =
      "==== START logs for a ====\n" + input + "==== END logs for a ====\n" + input;
  std::string text = whole;
  if (!pinnace::inspect::RemoveLogs(text, "fuzz").ok()) return 0;
  if (std::ranges::count(text, '\n') != std::ranges::count(whole, '\n')) std::abort();
  return 0;
}
