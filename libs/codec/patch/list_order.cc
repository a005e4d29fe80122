#include "libs/codec/patch/list_order.h"

#include <compare>

#include <absl/algorithm/container.h>
#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>

namespace pinnace {
namespace {

constexpr size_t kNone = AppliedItem::kNone;

// Where each key first occurs in a list.
class Positions {
 public:
  explicit Positions(absl::Span<const std::string> keys) {
    first_.reserve(keys.size());
    for (size_t i = 0; i < keys.size(); ++i) first_.try_emplace(keys[i], i);
  }

  size_t Of(absl::string_view key) const {
    const auto found = first_.find(key);
    return found == first_.end() ? kNone : found->second;
  }

 private:
  absl::flat_hash_map<absl::string_view, size_t> first_;
};

// An item of a merged list, and the place by which it is sorted.
struct RankedItem {
  size_t rank;
  size_t position;  // The item's position in the merged list.

  friend auto operator<=>(const RankedItem&, const RankedItem&) = default;
};

}  // namespace

std::vector<size_t> StrategicOrder(absl::Span<const std::string> merged,
                                   absl::Span<const std::string> wanted,
                                   absl::Span<const std::string> previous) {
  const Positions in_wanted(wanted);
  const Positions in_previous(previous);
  std::vector<RankedItem> wanted_items;
  std::vector<RankedItem> other_items;
  for (size_t i = 0; i < merged.size(); ++i) {
    if (const size_t rank = in_wanted.Of(merged[i]); rank != kNone) {
      wanted_items.push_back({.rank = rank, .position = i});
    } else {
      other_items.push_back({.rank = in_previous.Of(merged[i]), .position = i});
    }
  }
  absl::c_sort(wanted_items);
  absl::c_sort(other_items);

  std::vector<size_t> order;
  order.reserve(merged.size());
  auto other = other_items.begin();
  for (const RankedItem& item : wanted_items) {
    const size_t previous_rank = in_previous.Of(merged[item.position]);
    while (previous_rank != kNone && other != other_items.end() && other->rank < previous_rank) {
      order.push_back(other->position);
      ++other;
    }
    order.push_back(item.position);
  }
  for (; other != other_items.end(); ++other) order.push_back(other->position);
  return order;
}

std::vector<AppliedItem> AppliedOrder(absl::Span<const std::string> live,
                                      absl::Span<const std::string> applied) {
  // Each applied item is paired with the live item that has its key, if there is exactly one.
  const Positions in_applied(applied);
  std::vector<AppliedItem> applied_items(applied.size());
  for (size_t i = 0; i < applied.size(); ++i) applied_items[i].applied = i;
  std::vector<bool> is_live_too(applied.size());
  std::vector<size_t> live_to_applied(live.size());
  for (size_t i = 0; i < live.size(); ++i) {
    const size_t match = in_applied.Of(live[i]);
    live_to_applied[i] = match;
    if (match == kNone) continue;
    applied_items[match].live = is_live_too[match] ? kNone : i;
    is_live_too[match] = true;
  }

  // The walk along the live list places the items that are not in the applied list. When the walk
  // reaches the applied item at index `due`, it places the applied items from `next` up to and
  // including `due`.
  std::vector<AppliedItem> order;
  size_t next = 0;  // The first applied item that is not placed yet.
  size_t due = 0;   // The first applied item from `next` on that is in the live list too.
  for (size_t i = 0; i < live.size(); ++i) {
    while (due < applied.size() && (due < next || !is_live_too[due])) ++due;
    if (live_to_applied[i] == kNone) {
      order.push_back({.live = i});
    } else if (live_to_applied[i] == due) {
      for (; next <= due; ++next) order.push_back(applied_items[next]);
    } else if (due == applied.size() && next < applied.size()) {
      order.push_back(applied_items[next]);
      ++next;
    }
  }
  order.insert(order.end(), applied_items.begin() + next, applied_items.end());
  return order;
}

}  // namespace pinnace
