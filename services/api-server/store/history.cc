#include "services/api-server/store/history.h"

#include <algorithm>
#include <utility>

namespace pinnace::api_server {
namespace {

size_t MemoryOf(const Object& object) { return sizeof(Object) + object.bytes().size(); }

// The memory that only the history keeps in use. A new version is not counted: the store holds it,
// until a later change does so as its `before`.
size_t MemoryOf(const Change& change) {
  return sizeof(Change) + (change.before ? MemoryOf(*change.before) : 0) +
         (change.removed ? MemoryOf(*change.object) : 0);
}

}  // namespace

History::Position History::FirstAfter(Revision revision) const {
  const auto first = std::partition_point(
      changes_.begin(), changes_.end(),
      [revision](const Change& change) { return change.revision() <= revision; });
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
