#pragma once

#include <cstddef>
#include <string>

namespace pinnace::wire {

// Writes a message inside another in place, so that deep nesting copies nothing.
//
//   const NestedField spec(bytes, v1::Pod::kSpecFieldNumber);
//   AppendBytes(bytes, v1::PodSpec::kNodeNameFieldNumber, "a");
//   spec.Close();
//
// A message that is smaller than expected may get a padded length. Protobuf reads that, but
// Encode() never writes it, so parse the result and do not store it.
class NestedField {
 public:
  static constexpr size_t kUnknownSize = 1 << 21;

  NestedField(std::string& output, int number, size_t expected_size = kUnknownSize);

  // Whether nothing has been appended to the output since the field was opened.
  bool empty() const { return output_.size() == content_; }
  // Ends the field, whose content is all that has been appended since it was opened.
  void Close() const;
  // Removes the field from the output.
  void Discard() const { output_.resize(start_); }

 private:
  std::string& output_;
  // The offsets in `output_` of the field's tag, its length and its content.
  size_t start_;
  size_t length_;
  size_t content_;
};

}  // namespace pinnace::wire
