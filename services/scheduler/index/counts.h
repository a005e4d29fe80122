#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace pinnace::scheduler {

// A count for each node or domain. Only the counts that are not zero are stored, in order of id.
//
//   for (const auto& [node, pods] : counts) ...
class Counts {
 public:
  void Add(uint32_t id, int32_t amount) {
    if (amount == 0) return;
    const auto entry = std::partition_point(entries_.begin(), entries_.end(),
                                            [&](const Entry& each) { return each.id < id; });
    if (entry == entries_.end() || entry->id != id) {
      entries_.insert(entry, {id, amount});
      return;
    }
    entry->count += amount;
    if (entry->count == 0) entries_.erase(entry);
  }

  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  bool empty() const { return entries_.empty(); }

 private:
  struct Entry {
    uint32_t id;
    int32_t count;
  };

  std::vector<Entry> entries_;
};

}  // namespace pinnace::scheduler
