#pragma once

#include <cstddef>
#include <cstdint>

// The layout of frames on the wire. Numbers are big-endian, and a frame begins with two 32-bit
// words:
//
//   control:  1, version (15 bits), type (16)  |  flags (8), length of the rest (24)
//   data:     0, stream (31)                   |  the same
namespace pinnace::spdy {

inline constexpr size_t kFrameHeadBytes = 8;
inline constexpr uint32_t kControlBit = 0x8000'0000;
inline constexpr uint32_t kProtocolVersion = 3;
inline constexpr uint32_t kFinFlag = 0x0100'0000;
inline constexpr uint32_t kLengthMask = 0x00ff'ffff;

enum class ControlType : uint16_t {
  kSynStream = 1,
  kSynReply = 2,
  kRstStream = 3,
  kPing = 6,
  kGoAway = 7,
  kHeaders = 8,
};

// The bytes between a SYN_STREAM's id and its headers: an associated stream, a priority and a slot.
inline constexpr size_t kSynStreamUnusedBytes = 6;

}  // namespace pinnace::spdy
