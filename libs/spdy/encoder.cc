#include <array>

#include <absl/strings/str_cat.h>
#include <zlib.h>

#include "libs/base/log.h"
#include "libs/spdy/dictionary.h"
#include "libs/spdy/frame.h"
#include "libs/spdy/layout.h"

namespace pinnace::spdy {
namespace {

constexpr uint32_t kCancelStatus = 5;
constexpr uint32_t kOkStatus = 0;

// Returns `value` as four big-endian bytes.
std::string Word(size_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16),
          static_cast<char>(value >> 8), static_cast<char>(value)};
}

std::string ControlFrame(ControlType type, const std::string& body, bool last = false) {
  const uint32_t version_and_type =
      kControlBit | (kProtocolVersion << 16) | static_cast<uint32_t>(type);
  const uint32_t flags = last ? kFinFlag : 0;
  return Word(version_and_type) + Word(flags | body.size()) + body;
}

std::string DataFrames(const Frame& frame) {
  std::string bytes;
  absl::string_view rest = frame.data;
  do {
    const absl::string_view part = rest.substr(0, kLengthMask);
    rest.remove_prefix(part.size());
    const uint32_t flags = frame.last && rest.empty() ? kFinFlag : 0;
    absl::StrAppend(&bytes, Word(frame.stream), Word(flags | part.size()), part);
  } while (!rest.empty());
  return bytes;
}

}  // namespace

struct Encoder::Deflater {
  // Headers are few and short, so a window that holds the dictionary will do. It takes 9 KiB of
  // memory, where zlib's default takes 256 KiB.
  Deflater() {
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, /*windowBits=*/11, /*memLevel=*/1,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
      Die("zlib cannot start");
    }
    const std::string& dictionary = HeaderDictionary();
    deflateSetDictionary(&stream, reinterpret_cast<const Bytef*>(dictionary.data()),
                         dictionary.size());
  }
  ~Deflater() { deflateEnd(&stream); }

  std::string Compress(const Headers& headers) {
    std::string block = Word(headers.size());
    for (const auto& [name, value] : headers) {
      absl::StrAppend(&block, Word(name.size()), name, Word(value.size()), value);
    }
    stream.next_in = reinterpret_cast<Bytef*>(block.data());
    stream.avail_in = block.size();
    std::string compressed;
    std::array<char, 4096> buffer;
    do {
      stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
      stream.avail_out = buffer.size();
      deflate(&stream, Z_SYNC_FLUSH);
      compressed.append(buffer.data(), buffer.size() - stream.avail_out);
    } while (stream.avail_out == 0);
    return compressed;
  }

  z_stream stream{};
};

Encoder::Encoder() : deflater_(std::make_unique<Deflater>()) {}
Encoder::~Encoder() = default;

std::string Encoder::Encode(const Frame& frame) {
  const std::string id = Word(frame.stream);
  switch (frame.type) {
    case Frame::Type::kOpen:
      return ControlFrame(
          ControlType::kSynStream,
          id + std::string(kSynStreamUnusedBytes, '\0') + deflater_->Compress(frame.headers),
          frame.last);
    case Frame::Type::kAccept:
      return ControlFrame(ControlType::kSynReply, id + deflater_->Compress(frame.headers),
                          frame.last);
    case Frame::Type::kReset:
      return ControlFrame(ControlType::kRstStream, id + Word(kCancelStatus));
    case Frame::Type::kPing:
      return ControlFrame(ControlType::kPing, id);
    case Frame::Type::kGoAway:
      return ControlFrame(ControlType::kGoAway, id + Word(kOkStatus));
    case Frame::Type::kData:
      break;
  }
  return DataFrames(frame);
}

}  // namespace pinnace::spdy
