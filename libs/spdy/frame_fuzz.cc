// Decodes any bytes, and checks that each frame found survives being encoded again.

#include <cstddef>
#include <cstdint>

#include "libs/base/log.h"
#include "libs/spdy/frame.h"
#include "libs/spdy/kubernetes.h"

namespace pinnace::spdy {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const absl::string_view bytes(reinterpret_cast<const char*>(data), size);
  ReadExitStatus(bytes).IgnoreError();
  Decoder decoder;
  Encoder encoder;
  Decoder second_decoder;
  for (const absl::string_view half : {bytes.substr(0, size / 2), bytes.substr(size / 2)}) {
    decoder.Feed(half);
    while (true) {
      const absl::StatusOr<std::optional<Frame>> frame = decoder.Next();
      if (!frame.ok() || !frame->has_value()) break;
      second_decoder.Feed(encoder.Encode(**frame));
      const absl::StatusOr<std::optional<Frame>> again = second_decoder.Next();
      if (!again.ok() || *again != *frame) Die("a frame does not survive its own encoding");
    }
  }
  return 0;
}

}  // namespace pinnace::spdy
