#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>

#include "services/api-server/store/change.h"

namespace pinnace::api_server {

// The recent changes to one kind, oldest first. A change keeps its position as older ones are
// forgotten.
class History {
 public:
  using Position = uint64_t;

  // The history holds every change after this revision.
  Revision floor() const { return floor_; }
  // The position of the oldest change, and the position after the newest.
  Position begin() const { return begin_; }
  Position end() const { return begin_ + changes_.size(); }
  const Change& at(Position position) const { return changes_[position - begin_]; }
  // Returns the position of the first change after `revision`, or end() if there is none.
  Position FirstAfter(Revision revision) const;

  void Append(Change change);
  // Forgets the oldest changes until the history keeps at most `bytes` of memory in use.
  void ShrinkTo(size_t bytes);
  // Forgets the changes up to and including `revision`.
  void ForgetUpTo(Revision revision);
  // Forgets all changes, and starts again after `floor`.
  void Reset(Revision floor);

 private:
  void ForgetOldest();

  std::deque<Change> changes_;
  Position begin_ = 0;
  Revision floor_ = 0;
  size_t bytes_ = 0;  // The memory that only `changes_` keeps in use.
};

}  // namespace pinnace::api_server
