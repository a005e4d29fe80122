#include "libs/cel/context.h"

namespace pinnace::cel {

bool Context::HasRoomFor(size_t bytes) {
  const bool fits =
      bytes_ + bytes <= limits_.bytes && work_ + bytes / kBytesPerWork <= limits_.work;
  if (!fits) CountBytes(bytes);
  return !stopped();
}

absl::string_view Context::Copy(absl::string_view text) {
  const absl::Span<const char> copy = Copy(absl::MakeConstSpan(text.data(), text.size()));
  return {copy.data(), copy.size()};
}

}  // namespace pinnace::cel
