#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>

#include <absl/strings/string_view.h>
#include <absl/types/span.h>

// Reads and splices serialised protobuf messages without parsing them. Parsing a pod costs ten
// times its size in memory, and most readers want two or three fields.
//
//   wire::Bytes(pod_bytes, {v1::Pod::kSpecFieldNumber, v1::PodSpec::kNodeNameFieldNumber})
namespace pinnace::wire {

// How a field's value is encoded. The wire type is in the low bits of the field's tag.
enum WireType { kVarint = 0, kFixed64 = 1, kLengthDelimited = 2, kFixed32 = 5 };
inline constexpr int kWireTypeBits = 3;
inline constexpr int kWireTypeMask = (1 << kWireTypeBits) - 1;

// One occurrence of a field. Its views point into the message that it was read from.
struct Field {
  int number = 0;
  uint64_t varint = 0;      // The value of an integer or a bool.
  absl::string_view bytes;  // The value of a string or a message.
  absl::string_view whole;  // The tag and the value.
};

// Yields a message's fields in the order in which they were written.
class Reader {
 public:
  explicit Reader(absl::string_view message) : rest_(message) {}

  // Reads the next field. Returns false at the end of the message, or at bytes that are not a
  // field, which malformed() then reports.
  bool Next(Field& field);
  bool malformed() const { return malformed_; }

 private:
  absl::string_view rest_;
  bool malformed_ = false;
};

// Returns the first field at `path`, a list of field numbers. If there is none, the result's
// `number` is 0.
Field Find(absl::string_view message, absl::Span<const int> path);
// Returns the string or message at `path`, which is empty if there is none.
inline absl::string_view Bytes(absl::string_view message, absl::Span<const int> path) {
  return Find(message, path).bytes;
}

void AppendBytes(std::string& message, int number, absl::string_view value);
void AppendVarint(std::string& message, int number, uint64_t value);

// Returns `message` with the string or message at `path` set to `value`. A new field goes in its
// place by field number, so the result is what Encode() would give.
std::string Set(absl::string_view message, absl::Span<const int> path, absl::string_view value);

// Returns `message` with every field removed but the occurrences of field `number`.
std::string Only(absl::string_view message, int number);
// Returns `message` without the given fields.
std::string Without(absl::string_view message, absl::Span<const int> numbers);

}  // namespace pinnace::wire
