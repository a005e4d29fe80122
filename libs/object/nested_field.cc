#include "libs/object/nested_field.h"

#include <cstdint>

#include <google/protobuf/io/coded_stream.h>

#include "libs/object/wire.h"

namespace pinnace::wire {

using google::protobuf::io::CodedOutputStream;

NestedField::NestedField(std::string& output, int number, size_t expected_size)
    : output_(output), start_(output.size()) {
  AppendBytes(output, number, {});  // The tag, and one byte of length.
  length_ = output.size() - 1;
  content_ = length_ + CodedOutputStream::VarintSize64(expected_size);
  output.resize(content_);
}

void NestedField::Close() const {
  uint64_t size = output_.size() - content_;
  const size_t needed_end = length_ + CodedOutputStream::VarintSize64(size);
  size_t end = content_;
  if (needed_end > end) {
    output_.insert(end, needed_end - end, '\0');
    end = needed_end;
  }
  // Each byte holds seven bits of the size, and all but the last have their top bit set.
  for (size_t at = length_; at + 1 < end; ++at) {
    output_[at] = static_cast<char>(size | 0x80);
    size >>= 7;
  }
  output_[end - 1] = static_cast<char>(size);
}

}  // namespace pinnace::wire
