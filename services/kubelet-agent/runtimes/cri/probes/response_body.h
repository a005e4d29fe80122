#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

#include "services/kubelet-agent/runtimes/cri/probes/response_head.h"

namespace pinnace::kubelet_agent {

// Checks that a response's body is whole, or that its first 10 KiB are, which is all that the
// kubelet reads. It keeps none of it.
class ResponseBodyReader {
 public:
  explicit ResponseBodyReader(const ResponseHead& head);

  // Gives nothing while more is needed. `bytes` may be empty, as the body may be. The reader must
  // not be used again once it has given a result.
  std::optional<absl::Status> Read(absl::string_view bytes);
  // The result if the server closes the connection now.
  absl::Status AtEnd() const;

 private:
  enum class Part { kUntilClosed, kSizedBody, kChunkSize, kChunk, kChunkEnd, kTrailers };

  // These consume at least a byte, and give a result if that ends the reading.
  std::optional<absl::Status> SkipData(absl::string_view& bytes);
  std::optional<absl::Status> ReadFraming(absl::string_view& bytes);

  std::optional<absl::Status> OnChunkSize(absl::string_view line);

  Part part_ = Part::kUntilClosed;
  uint64_t left_in_part_ = UINT64_MAX;
  uint64_t left_to_check_ = 10 << 10;
  std::string framing_;   // The part so far, if it is not data.
  int64_t overhead_ = 0;  // The bytes of chunk sizes and extensions beyond what the data excuses.
};

}  // namespace pinnace::kubelet_agent
