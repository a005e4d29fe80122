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

  // Returns the result of the check, or nothing while more bytes are needed. `bytes` may be empty,
  // as the body may be. The reader must not be used again once it has returned a result.
  std::optional<absl::Status> Read(absl::string_view bytes);
  // Returns the result for a server that closes the connection now.
  absl::Status AtEnd() const;

 private:
  enum class Part { kUntilClosed, kSizedBody, kChunkSize, kChunk, kChunkEnd, kTrailers };

  // SkipData() and ReadFraming() each consume at least one byte, and return a result if that ends
  // the reading.
  std::optional<absl::Status> SkipData(absl::string_view& bytes);
  std::optional<absl::Status> ReadFraming(absl::string_view& bytes);

  std::optional<absl::Status> OnChunkSize(absl::string_view line);

  Part part_ = Part::kUntilClosed;
  uint64_t left_in_part_ = UINT64_MAX;
  uint64_t left_to_check_ = 10 << 10;  // Data bytes, without the framing.
  std::string framing_;                // The current part so far, if it is not data.
  int64_t overhead_ = 0;  // The bytes of chunk size lines beyond what their data allows.
};

}  // namespace pinnace::kubelet_agent
