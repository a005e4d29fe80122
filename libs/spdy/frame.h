#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

// The small part of SPDY/3.1 that exec and port-forward need: streams that open with headers, carry
// bytes, and end. Kubernetes' peers use no flow control, so there is none here; a reader that wants
// less stops reading the connection.
//
//   connection.Write(encoder.Encode({.type = Frame::Type::kData, .stream = 3, .data = "ls\n"}));
//   decoder.Feed(bytes);
//   absl::StatusOr<std::optional<Frame>> frame = decoder.Next();
//
// Headers are compressed across frames, so a connection has one encoder and one decoder.
namespace pinnace::spdy {

// The most that a decoder holds of a control frame, and of its headers once they are inflated.
inline constexpr size_t kMaxControlBytes = 64 << 10;

using Headers = std::vector<std::pair<std::string, std::string>>;  // Names are in lower case.

struct Frame {
  enum class Type { kData, kOpen, kAccept, kReset, kPing, kGoAway };

  Type type = Type::kData;
  // The stream's id, which is odd if the client opened the stream. For kPing it is the ping's id,
  // which the answer repeats.
  uint32_t stream = 0;
  bool last = false;  // Whether the sender will write no more to the stream.
  Headers headers;    // Only for kOpen (SYN_STREAM) and kAccept (SYN_REPLY).
  std::string data;   // Only for kData.

  // Returns the value of the header `name`, or an empty string if there is none.
  absl::string_view Header(absl::string_view name) const;
  bool operator==(const Frame&) const = default;
};

class Encoder {
 public:
  Encoder();
  ~Encoder();

  // Returns the bytes of `frame`. Data that is too long for one frame becomes several.
  std::string Encode(const Frame& frame);

 private:
  struct Deflater;
  std::unique_ptr<Deflater> deflater_;
};

class Decoder {
 public:
  Decoder();
  ~Decoder();

  void Feed(absl::string_view bytes);
  // Returns the next frame, or nothing if more bytes are needed. Frames of other types are skipped,
  // and long data may come as several frames. After an error, the connection is of no more use.
  absl::StatusOr<std::optional<Frame>> Next();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace pinnace::spdy
