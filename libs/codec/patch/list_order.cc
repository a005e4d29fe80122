#include "libs/codec/patch/list_order.h"

#include <algorithm>
#include <utility>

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

// Pairs each applied item with the live one that has its key, if there is exactly one.
std::vector<AppliedItem> PairUp(absl::Span<const size_t> live_to_applied, size_t applied_count,
                                std::vector<bool>& shared) {
  std::vector<AppliedItem> pairs(applied_count);
  for (size_t i = 0; i < applied_count; ++i) pairs[i].applied = i;
  for (size_t i = 0; i < live_to_applied.size(); ++i) {
    const size_t match = live_to_applied[i];
    if (match == kNone) continue;
    pairs[match].live = shared[match] ? kNone : i;
    shared[match] = true;
  }
  return pairs;
}

}  // namespace

std::vector<size_t> StrategicOrder(absl::Span<const std::string> merged,
                                   absl::Span<const std::string> wanted,
                                   absl::Span<const std::string> previous) {
  const Positions in_wanted(wanted);
  const Positions in_previous(previous);
  // Each is a rank, then a position in `merged`.
  std::vector<std::pair<size_t, size_t>> named;
  std::vector<std::pair<size_t, size_t>> others;
  for (size_t i = 0; i < merged.size(); ++i) {
    if (const size_t rank = in_wanted.Of(merged[i]); rank != kNone) {
      named.emplace_back(rank, i);
    } else {
      others.emplace_back(in_previous.Of(merged[i]), i);
    }
  }
  std::sort(named.begin(), named.end());
  std::sort(others.begin(), others.end());

  std::vector<size_t> order;
  order.reserve(merged.size());
  auto other = others.begin();
  for (const auto& [rank, position] : named) {
    const size_t was = in_previous.Of(merged[position]);
    for (; was != kNone && other != others.end() && other->first < was; ++other) {
      order.push_back(other->second);
    }
    order.push_back(position);
  }
  for (; other != others.end(); ++other) order.push_back(other->second);
  return order;
}

std::vector<AppliedItem> AppliedOrder(absl::Span<const std::string> live,
                                      absl::Span<const std::string> applied) {
  const Positions in_applied(applied);
  std::vector<size_t> match;
  match.reserve(live.size());
  for (const std::string& key : live) match.push_back(in_applied.Of(key));
  std::vector<bool> shared(applied.size());
  const std::vector<AppliedItem> pairs = PairUp(match, applied.size(), shared);

  // Walks the live list, stopping at the shared item that is due next to let the applied catch up.
  std::vector<AppliedItem> order;
  size_t next = 0;
  size_t due = 0;
  for (size_t i = 0; i < live.size(); ++i) {
    while (due < applied.size() && (due < next || !shared[due])) ++due;
    if (match[i] == kNone) {
      order.push_back({.live = i});
    } else if (match[i] == due) {
      while (next <= due) order.push_back(pairs[next++]);
    } else if (due == applied.size() && next < applied.size()) {
      order.push_back(pairs[next++]);
    }
  }
  order.insert(order.end(), pairs.begin() + next, pairs.end());
  return order;
}

}  // namespace pinnace
