#include <array>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <zlib.h>

#include "libs/base/log.h"
#include "libs/spdy/dictionary.h"
#include "libs/spdy/frame.h"
#include "libs/spdy/layout.h"

namespace pinnace::spdy {
namespace {

absl::Status MalformedFrameError(absl::string_view what) {
  return absl::InvalidArgumentError(absl::StrCat("bad SPDY frame: ", what));
}

// TakeBytes(), TakeWord() and TakeText() remove a value from the front of `bytes` and return it.
// They return nothing if `bytes` is too short.
std::optional<absl::string_view> TakeBytes(absl::string_view& bytes, size_t count) {
  if (bytes.size() < count) return std::nullopt;
  const absl::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

std::optional<uint32_t> TakeWord(absl::string_view& bytes) {
  const std::optional<absl::string_view> word = TakeBytes(bytes, 4);
  if (!word) return std::nullopt;
  uint32_t value = 0;
  for (const char byte : *word) value = (value << 8) | static_cast<uint8_t>(byte);
  return value;
}

std::optional<absl::string_view> TakeText(absl::string_view& bytes) {
  const std::optional<uint32_t> length = TakeWord(bytes);
  if (!length) return std::nullopt;
  return TakeBytes(bytes, *length);
}

absl::StatusOr<Headers> ParseHeaderBlock(absl::string_view block) {
  const std::optional<uint32_t> count = TakeWord(block);
  if (!count) return MalformedFrameError("the headers are cut short");
  Headers headers;
  while (headers.size() < *count) {
    const std::optional<absl::string_view> name = TakeText(block);
    const std::optional<absl::string_view> value = TakeText(block);
    if (!name || !value) return MalformedFrameError("the headers are cut short");
    headers.emplace_back(absl::AsciiStrToLower(*name), std::string(*value));
  }
  return headers;
}

// Inflates the header blocks of one connection, which together form a single zlib stream.
class HeaderInflater {
 public:
  HeaderInflater() {
    if (inflateInit(&stream_) != Z_OK) Die("zlib cannot start");
  }
  ~HeaderInflater() { inflateEnd(&stream_); }

  absl::StatusOr<Headers> Inflate(absl::string_view compressed) {
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(compressed.data()));
    stream_.avail_in = compressed.size();
    std::string block;
    std::array<char, 4096> buffer;
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
      stream_.avail_out = buffer.size();
      int result = inflate(&stream_, Z_SYNC_FLUSH);
      if (result == Z_NEED_DICT) {
        const std::string& dictionary = HeaderDictionary();
        result = inflateSetDictionary(&stream_, reinterpret_cast<const Bytef*>(dictionary.data()),
                                      dictionary.size());
      }
      // Z_BUF_ERROR only says that there was nothing left to do.
      if (result != Z_OK && result != Z_BUF_ERROR) {
        return MalformedFrameError("the headers do not inflate");
      }
      block.append(buffer.data(), buffer.size() - stream_.avail_out);
      if (block.size() > kMaxControlBytes) {
        return MalformedFrameError(
            absl::StrCat("the headers have more than ", kMaxControlBytes, " bytes"));
      }
    } while (stream_.avail_in > 0 || stream_.avail_out == 0);
    return ParseHeaderBlock(block);
  }

 private:
  z_stream stream_{};
};

std::optional<Frame::Type> FrameTypeOf(ControlType type) {
  switch (type) {
    case ControlType::kSynStream:
      return Frame::Type::kOpen;
    case ControlType::kSynReply:
      return Frame::Type::kAccept;
    case ControlType::kRstStream:
      return Frame::Type::kReset;
    case ControlType::kPing:
      return Frame::Type::kPing;
    case ControlType::kGoAway:
      return Frame::Type::kGoAway;
    case ControlType::kHeaders:  // A HEADERS frame matters only because it may end a stream.
      return Frame::Type::kData;
  }
  return std::nullopt;
}

}  // namespace

absl::string_view Frame::Header(absl::string_view name) const {
  for (const auto& [key, value] : headers) {
    if (key == name) return value;
  }
  return {};
}

struct Decoder::State {
  absl::string_view unread() const { return absl::string_view(buffer).substr(position); }

  // Returns as much of the current data frame as has arrived. Data is passed on as it comes, so
  // even a frame of 16 MiB is never held here.
  std::optional<Frame> TakeData() {
    const absl::string_view part = unread().substr(0, data_left);
    if (part.empty() && data_left > 0) return std::nullopt;
    position += part.size();
    data_left -= part.size();
    return Frame{
        .stream = data_stream, .last = data_is_last && data_left == 0, .data = std::string(part)};
  }

  // Parses the body of a control frame. Returns nothing for a frame that is skipped.
  absl::StatusOr<std::optional<Frame>> ParseControl(ControlType type, bool last,
                                                    absl::string_view body) {
    const std::optional<Frame::Type> frame_type = FrameTypeOf(type);
    if (!frame_type) return std::nullopt;
    const std::optional<uint32_t> id = TakeWord(body);
    if (!id) return MalformedFrameError("it is too short for its type");
    if (type == ControlType::kSynStream) {
      if (body.size() < kSynStreamUnusedBytes) {
        return MalformedFrameError("it is too short for its type");
      }
      body.remove_prefix(kSynStreamUnusedBytes);
    }
    if (type == ControlType::kPing) return Frame{.type = *frame_type, .stream = *id};
    Frame frame{.type = *frame_type, .stream = *id & ~kControlBit};
    if (type == ControlType::kGoAway) return frame;
    if (frame.stream == 0) return MalformedFrameError("there is no stream 0");
    if (type == ControlType::kRstStream) return frame;

    // Even headers that are dropped are inflated, as later ones may refer to them.
    absl::StatusOr<Headers> headers = inflater.Inflate(body);
    if (!headers.ok()) return headers.status();
    if (type == ControlType::kHeaders && !last) return std::nullopt;
    if (type != ControlType::kHeaders) frame.headers = *std::move(headers);
    frame.last = last;
    return frame;
  }

  absl::StatusOr<std::optional<Frame>> Next() {
    if (data_left > 0) return TakeData();
    while (unread().size() >= kFrameHeadBytes) {
      absl::string_view rest = unread();
      const uint32_t first_word = *TakeWord(rest);
      const uint32_t second_word = *TakeWord(rest);
      const size_t length = second_word & kLengthMask;
      const bool last = (second_word & kFinFlag) != 0;
      if ((first_word & kControlBit) == 0) {
        if (first_word == 0) return MalformedFrameError("there is no stream 0");
        position += kFrameHeadBytes;
        data_stream = first_word;
        data_left = length;
        data_is_last = last;
        return TakeData();
      }
      if (const uint32_t version = (first_word & ~kControlBit) >> 16; version != kProtocolVersion) {
        return MalformedFrameError(
            absl::StrCat("its version is ", version, ", not ", kProtocolVersion));
      }
      if (length > kMaxControlBytes) {
        return MalformedFrameError(absl::StrCat("it has more than ", kMaxControlBytes, " bytes"));
      }
      const std::optional<absl::string_view> body = TakeBytes(rest, length);
      if (!body) break;
      position += kFrameHeadBytes + length;
      absl::StatusOr<std::optional<Frame>> frame =
          ParseControl(static_cast<ControlType>(first_word & 0xffff), last, *body);
      if (!frame.ok() || frame->has_value()) return frame;
    }
    return std::nullopt;
  }

  std::string buffer;
  size_t position = 0;  // How much of `buffer` has been consumed.
  HeaderInflater inflater;
  absl::Status failure;  // The first error. Every later call returns it too.
  // The data frame whose head has been read: its stream, how many of its bytes are still to come,
  // and whether it ends the stream.
  uint32_t data_stream = 0;
  size_t data_left = 0;
  bool data_is_last = false;
};

Decoder::Decoder() : state_(std::make_unique<State>()) {}
Decoder::~Decoder() = default;

void Decoder::Feed(absl::string_view bytes) {
  state_->buffer.erase(0, state_->position);
  state_->position = 0;
  state_->buffer.append(bytes.data(), bytes.size());
}

absl::StatusOr<std::optional<Frame>> Decoder::Next() {
  if (!state_->failure.ok()) return state_->failure;
  absl::StatusOr<std::optional<Frame>> frame = state_->Next();
  state_->failure = frame.status();
  return frame;
}

}  // namespace pinnace::spdy
