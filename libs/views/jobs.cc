#include "libs/views/jobs.h"

#include <algorithm>
#include <iterator>
#include <limits>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "libs/object/conditions.h"

namespace pinnace {

std::optional<absl::Time> FinishTimeOf(const v1::JobStatus& status) {
  for (const v1::JobCondition& condition : status.conditions()) {
    const bool is_terminal = condition.type() == kJobComplete || condition.type() == kJobFailed;
    if (is_terminal && condition.status() == kTrue) {
      return FromTimestamp(condition.last_transition_time());
    }
  }
  return std::nullopt;
}

std::optional<IndexSet> IndexSet::Parse(absl::string_view text) {
  IndexSet set;
  if (text.empty()) return set;
  if (absl::c_any_of(text, absl::ascii_isspace)) return std::nullopt;
  for (const absl::string_view run : absl::StrSplit(text, ',')) {
    const std::vector<absl::string_view> bounds = absl::StrSplit(run, '-');
    int first = 0;
    int last = 0;
    const bool numeric = bounds.size() <= 2 && absl::SimpleAtoi(bounds.front(), &first) &&
                         absl::SimpleAtoi(bounds.back(), &last);
    const bool rises = first >= set.end() && (bounds.size() == 1 || last > first);
    if (!numeric || !rises || last == std::numeric_limits<int>::max()) return std::nullopt;
    set.AddRun(first, last + 1);
  }
  return set;
}

void IndexSet::AddRun(int first, int end) {
  const auto after = runs_.upper_bound(first);
  if (after != runs_.begin() && std::prev(after)->second == first) {
    std::prev(after)->second = end;
  } else {
    runs_[first] = end;
  }
}

void IndexSet::Add(int index) {
  if (Contains(index)) return;
  // A run that starts just after the index is joined to it.
  const auto next = runs_.extract(index + 1);
  AddRun(index, next ? next.mapped() : index + 1);
}

void IndexSet::KeepBelow(int limit) {
  runs_.erase(runs_.lower_bound(limit), runs_.end());
  if (!runs_.empty()) runs_.rbegin()->second = std::min(end(), limit);
}

int IndexSet::FirstMissingFrom(int index) const {
  const auto after = runs_.upper_bound(index);
  return after == runs_.begin() ? index : std::max(index, std::prev(after)->second);
}

int IndexSet::size() const {
  int count = 0;
  for (const auto& [first, end] : runs_) count += end - first;
  return count;
}

int IndexSet::CountSharedWith(const IndexSet& other) const {
  int count = 0;
  auto ours = runs_.begin();
  auto theirs = other.runs_.begin();
  while (ours != runs_.end() && theirs != other.runs_.end()) {
    const int overlap_first = std::max(ours->first, theirs->first);
    const int overlap_end = std::min(ours->second, theirs->second);
    count += std::max(0, overlap_end - overlap_first);
    if (ours->second < theirs->second) {
      ++ours;
    } else {
      ++theirs;
    }
  }
  return count;
}

std::string IndexSet::ToString() const {
  std::string text;
  for (const auto& [first, end] : runs_) {
    absl::StrAppend(&text, text.empty() ? "" : ",", first);
    const int length = end - first;
    if (length > 1) absl::StrAppend(&text, length == 2 ? "," : "-", end - 1);
  }
  return text;
}

}  // namespace pinnace
