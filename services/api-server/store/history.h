#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>

#include "services/api-server/store/change.h"

namespace pinnace::api_server {

// The recent changes to one kind. Each keeps its position as older ones are forgotten.
class History {
 public:
  using Position = uint64_t;

  // Every change after this revision is held.
  Revision floor() const { return floor_; }
  Position begin() const { return begin_; }
  Position end() const { return begin_ + changes_.size(); }
  const Change& at(Position position) const { return changes_[position - begin_]; }
  Position FirstAfter(Revision revision) const;

  void Append(Change change);
  // Each forgets the oldest changes.
  void ShrinkTo(size_t bytes);
  void ForgetUpTo(Revision revision);
  // Forgets all, and starts again after `floor`.
  void Reset(Revision floor);

 private:
  void ForgetOldest();

  std::deque<Change> changes_;
  Position begin_ = 0;
  Revision floor_ = 0;
  size_t bytes_ = 0;
};

}  // namespace pinnace::api_server
