// Reads any bytes as a response to a probe, and checks that how they are cut into blocks makes no
// difference.

#include <cstddef>
#include <cstdint>

#include "libs/base/log.h"
#include "services/kubelet-agent/runtimes/cri/probes/response_fixture.h"

namespace pinnace::kubelet_agent {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const absl::string_view response(reinterpret_cast<const char*>(data), size);
  if (ReadInBlocks(response, size % 7 + 1) != ReadInBlocks(response, size)) {
    Die("the verdict depends on the size of the blocks");
  }
  return 0;
}

}  // namespace pinnace::kubelet_agent
