#include "libs/object/wire.h"

#include <absl/algorithm/container.h>

namespace pinnace::wire {
namespace {

constexpr uint64_t kMaxFieldNumber = (1 << 29) - 1;
// Each byte of a varint holds seven bits of the value, and this bit if another byte follows.
constexpr uint8_t kMoreBytes = 0x80;

// Each Take function consumes one item from the front of `input`, and returns false if the item is
// malformed or cut short.
inline bool TakeVarint(absl::string_view& input, uint64_t& value) {
  if (!input.empty() && static_cast<uint8_t>(input.front()) < kMoreBytes) {
    value = static_cast<uint8_t>(input.front());
    input.remove_prefix(1);
    return true;
  }
  value = 0;
  for (int shift = 0; shift < 64 && !input.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(input.front());
    input.remove_prefix(1);
    value |= uint64_t{byte & 0x7fU} << shift;
    if (byte < kMoreBytes) return true;
  }
  return false;
}

inline bool TakeBytes(absl::string_view& input, uint64_t size, absl::string_view& bytes) {
  if (size > input.size()) return false;
  bytes = absl::string_view(input.data(), size);
  input.remove_prefix(size);
  return true;
}

[[gnu::always_inline]] inline bool TakeField(absl::string_view& input, Field& field) {
  uint64_t tag = 0;
  if (!TakeVarint(input, tag)) return false;
  const uint64_t number = tag >> kWireTypeBits;
  if (number == 0 || number > kMaxFieldNumber) return false;
  field = {.number = static_cast<int>(number)};
  uint64_t size = 0;
  switch (tag & kWireTypeMask) {
    case kVarint:
      return TakeVarint(input, field.varint);
    case kLengthDelimited:
      return TakeVarint(input, size) && TakeBytes(input, size, field.bytes);
    case kFixed64:
      return TakeBytes(input, sizeof(uint64_t), field.bytes);
    case kFixed32:
      return TakeBytes(input, sizeof(uint32_t), field.bytes);
    default:
      return false;
  }
}

void PutVarint(std::string& output, uint64_t value) {
  while (value >= kMoreBytes) {
    output += static_cast<char>(value | kMoreBytes);
    value >>= 7;
  }
  output += static_cast<char>(value);
}

}  // namespace

bool Reader::Next(Field& field) {
  if (rest_.empty()) return false;
  const char* start = rest_.data();
  if (!TakeField(rest_, field)) {
    malformed_ = true;
    rest_ = {};
    return false;
  }
  field.whole = absl::string_view(start, static_cast<size_t>(rest_.data() - start));
  return true;
}

Field Find(absl::string_view message, absl::Span<const int> path) {
  Field field{.bytes = message};
  for (const int number : path) {
    absl::string_view rest = field.bytes;
    const char* start = nullptr;
    do {
      start = rest.data();
      if (!TakeField(rest, field)) return {};
    } while (field.number != number);
    field.whole = absl::string_view(start, static_cast<size_t>(rest.data() - start));
  }
  return field;
}

void AppendBytes(std::string& message, int number, absl::string_view value) {
  PutVarint(message, static_cast<uint64_t>(number) << kWireTypeBits | kLengthDelimited);
  PutVarint(message, value.size());
  message.append(value.data(), value.size());
}

void AppendVarint(std::string& message, int number, uint64_t value) {
  PutVarint(message, static_cast<uint64_t>(number) << kWireTypeBits | kVarint);
  PutVarint(message, value);
}

std::string Set(absl::string_view message, absl::Span<const int> path, absl::string_view value) {
  size_t start = 0;  // The offset at which the field is, or belongs.
  Field old;         // Empty if the message does not have the field yet.
  Reader reader(message);
  for (Field field; reader.Next(field) && field.number <= path.front();) {
    if (field.number == path.front()) {
      old = field;
      break;
    }
    start += field.whole.size();
  }
  std::string inner;
  if (path.size() > 1) {
    inner = Set(old.bytes, path.subspan(1), value);
    value = inner;
  }
  constexpr size_t kTagAndLengthBytes = 6;
  std::string result;
  result.reserve(message.size() - old.whole.size() + value.size() + kTagAndLengthBytes);
  result.append(message.begin(), message.begin() + start);
  AppendBytes(result, path.front(), value);
  result.append(message.begin() + start + old.whole.size(), message.end());
  return result;
}

std::string Only(absl::string_view message, int number) {
  std::string kept;
  Reader reader(message);
  for (Field field; reader.Next(field);) {
    if (field.number == number) kept.append(field.whole.data(), field.whole.size());
  }
  return kept;
}

std::string Without(absl::string_view message, absl::Span<const int> numbers) {
  std::string result;
  result.reserve(message.size());
  Reader reader(message);
  for (Field field; reader.Next(field);) {
    if (!absl::c_linear_search(numbers, field.number)) {
      result.append(field.whole.data(), field.whole.size());
    }
  }
  return result;
}

}  // namespace pinnace::wire
