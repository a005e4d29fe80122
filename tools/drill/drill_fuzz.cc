// The reader must refuse or accept any text, and never crash.

#include "tools/drill/drill_file.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace pinnace;  // NOLINT(google-build-using-namespace)
  const auto drill =
      drill::ReadDrill({reinterpret_cast<const char*>(data), size}, "fuzz", [](const std::string&) {
        return inspect::ParseManifestFiles({.paths = {"examples/drills/manifests"}});
      });
  if (drill.ok() && drill->steps.empty()) std::abort();
  return 0;
}
