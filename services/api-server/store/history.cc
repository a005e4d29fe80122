#include "services/api-server/store/history.h"

#include <utility>

#include <absl/algorithm/container.h>

namespace pinnace::api_server {
namespace {

size_t MemoryOf(const Object& object) { return sizeof(Object) + object.bytes().size(); }

// Returns the memory that only the history keeps in use for `change`. The new version is not
// counted: the store holds it, until a later change holds it as its `before`.
size_t MemoryOf(const Change& change) {
  size_t bytes = sizeof(Change);
  if (change.before) bytes += MemoryOf(*change.before);
  if (change.removed) bytes += MemoryOf(*change.object);
  return bytes;
}

}  // namespace

History::Position History::FirstAfter(Revision revision) const {
  const auto first = absl::c_partition_point(
      changes_, [revision](const Change& change) { return change.revision() <= revision; });
  return begin_ + (first - changes_.begin());
}

void History::Append(Change change) {
  bytes_ += MemoryOf(change);
  changes_.push_back(std::move(change));
}

void History::ShrinkTo(size_t bytes) {
  while (bytes_ > bytes) ForgetOldest();
}

void History::ForgetUpTo(Revision revision) {
  while (!changes_.empty() && changes_.front().revision() <= revision) ForgetOldest();
}

void History::Reset(Revision floor) {
  ShrinkTo(0);
  floor_ = floor;
}

void History::ForgetOldest() {
  floor_ = changes_.front().revision();
  bytes_ -= MemoryOf(changes_.front());
  changes_.pop_front();
  ++begin_;
}

}  // namespace pinnace::api_server
