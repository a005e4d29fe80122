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

struct Field {
  int number = 0;
  uint64_t varint = 0;      // For integers and bools.
  absl::string_view bytes;  // For strings and messages.
  absl::string_view whole;  // The tag and the value.
};

// Yields a message's fields in the order in which they were written.
class Reader {
 public:
  explicit Reader(absl::string_view message) : rest_(message) {}

  // False at the end, or at bytes that are no field.
  bool Next(Field& field);
  bool malformed() const { return malformed_; }

 private:
  absl::string_view rest_;
  bool malformed_ = false;
};

// The first value at `path`, a list of field numbers; `number` is 0 when there is none.
Field Find(absl::string_view message, absl::Span<const int> path);
inline absl::string_view Bytes(absl::string_view message, absl::Span<const int> path) {
  return Find(message, path).bytes;
}

void AppendBytes(std::string& message, int number, absl::string_view value);
void AppendVarint(std::string& message, int number, uint64_t value);

// `message` with the string or message at `path` set to `value`, in its place by field number.
std::string Set(absl::string_view message, absl::Span<const int> path, absl::string_view value);

// `message` with nothing but every occurrence of one field.
std::string Only(absl::string_view message, int number);
// `message` without the given fields.
std::string Without(absl::string_view message, absl::Span<const int> numbers);

}  // namespace pinnace::wire
