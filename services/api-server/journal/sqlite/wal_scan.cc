#include "services/api-server/journal/sqlite/wal_scan.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/string_view.h>

#include "services/api-server/journal/sqlite/sqlite_format.h"

// The layout is that of "The Write-Ahead Log" in SQLite's description of its file format.
namespace pinnace::api_server {
namespace {

constexpr size_t kWalHeaderBytes = 32;
constexpr size_t kFrameHeaderBytes = 24;
// The magic number is one higher in a log whose checksums read words as big-endian.
constexpr uint32_t kWalMagic = 0x377f0682;
constexpr uint32_t kLargestPageBytes = 65536;

// The offsets of the fields in the log's header.
constexpr size_t kHeaderMagic = 0;
constexpr size_t kHeaderPageSize = 8;
constexpr size_t kHeaderSalt = 16;
constexpr size_t kHeaderChecksum = 24;
// The offsets of the fields in a frame's header.
constexpr size_t kFramePageNumber = 0;
constexpr size_t kFrameCommitSize = 4;
constexpr size_t kFrameSalt = 8;
constexpr size_t kFrameChecksum = 16;

using WordPair = std::pair<uint32_t, uint32_t>;

uint32_t WordAt(absl::string_view bytes, size_t offset, bool big_endian = true) {
  uint32_t word = 0;
  for (size_t i = 0; i < 4; ++i) {
    word = word << 8 | static_cast<unsigned char>(bytes[offset + (big_endian ? i : 3 - i)]);
  }
  return word;
}

WordPair PairAt(absl::string_view bytes, size_t offset) {
  return {WordAt(bytes, offset), WordAt(bytes, offset + 4)};
}

WordPair WalChecksum(WordPair sum, absl::string_view bytes, bool big_endian) {
  for (size_t offset = 0; offset < bytes.size(); offset += 8) {
    sum.first += WordAt(bytes, offset, big_endian) + sum.second;
    sum.second += WordAt(bytes, offset + 4, big_endian) + sum.first;
  }
  return sum;
}

struct WalHeader {
  bool sound = false;
  // If the header is not sound, the byte order and the page size are those that Pinnace would have
  // written.
  bool big_endian = std::endian::native == std::endian::big;
  size_t page_bytes = kSqlitePageBytes;
  WordPair salt;  // Frames with another salt are left over from before a checkpoint.
  WordPair checksum;
};

WalHeader ParseWalHeader(absl::string_view bytes) {
  WalHeader header{.salt = PairAt(bytes, kHeaderSalt), .checksum = PairAt(bytes, kHeaderChecksum)};
  const uint32_t magic = WordAt(bytes, kHeaderMagic);
  const bool big_endian = magic == kWalMagic + 1;
  const uint32_t page_bytes = WordAt(bytes, kHeaderPageSize);
  header.sound = (big_endian || magic == kWalMagic) && page_bytes % 8 == 0 &&
                 page_bytes <= kLargestPageBytes &&
                 WalChecksum({}, bytes.substr(0, kHeaderChecksum), big_endian) == header.checksum;
  if (header.sound) {
    header.big_endian = big_endian;
    header.page_bytes = page_bytes;
  }
  return header;
}

struct WalFrame {
  WordPair salt;
  bool commits = false;
  bool follows = false;  // The frame's checksum carries on from the one stored before it.
};

std::vector<WalFrame> ReadWalFrames(std::istream& file, const WalHeader& header) {
  std::vector<WalFrame> frames;
  WordPair previous = header.checksum;
  std::string buffer(kFrameHeaderBytes + header.page_bytes, '\0');
  while (file.read(buffer.data(), static_cast<std::streamsize>(buffer.size()))) {
    const absl::string_view bytes = buffer;
    WordPair sum = WalChecksum(previous, bytes.substr(0, kFrameSalt), header.big_endian);
    sum = WalChecksum(sum, bytes.substr(kFrameHeaderBytes), header.big_endian);
    previous = PairAt(bytes, kFrameChecksum);
    const bool has_page = WordAt(bytes, kFramePageNumber) != 0;
    frames.push_back({.salt = PairAt(bytes, kFrameSalt),
                      .commits = WordAt(bytes, kFrameCommitSize) != 0,
                      .follows = has_page && sum == previous});
  }
  return frames;
}

}  // namespace

bool HasCommitsBeyondDamage(const std::filesystem::path& wal) {
  std::ifstream file(wal, std::ios::binary);
  std::string bytes(kWalHeaderBytes, '\0');
  if (!file.read(bytes.data(), kWalHeaderBytes)) return false;
  const WalHeader header = ParseWalHeader(bytes);
  const std::vector<WalFrame> frames = ReadWalFrames(file, header);

  WordPair salt = header.salt;
  const auto first_sound = std::ranges::find_if(frames, &WalFrame::follows);
  if (!header.sound && first_sound != frames.end()) salt = first_sound->salt;

  bool broken = !header.sound;
  bool broken_transaction_ended = false;
  for (const WalFrame& frame : frames) {
    const bool sound = frame.follows && frame.salt == salt;
    if (sound && frame.commits && broken_transaction_ended) return true;
    broken = broken || !sound;
    // Half of the salt is enough here, since the damage may be to the other half.
    const bool current = frame.salt.first == salt.first || frame.salt.second == salt.second;
    if (broken && current && frame.commits) broken_transaction_ended = true;
  }
  return false;
}

}  // namespace pinnace::api_server
