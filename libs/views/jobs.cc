#include "libs/views/jobs.h"

#include <algorithm>
#include <limits>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "libs/object/conditions.h"

namespace pinnace {

std::optional<absl::Time> FinishOf(const v1::JobStatus& status) {
  for (const v1::JobCondition& each : status.conditions()) {
    if ((each.type() == kJobComplete || each.type() == kJobFailed) && each.status() == kTrue) {
      return FromTimestamp(each.last_transition_time());
    }
  }
  return std::nullopt;
}

std::optional<IndexSet> IndexSet::Parse(absl::string_view text) {
  IndexSet set;
  if (text.empty()) return set;
  if (absl::c_any_of(text, absl::ascii_isspace)) return std::nullopt;
  for (const absl::string_view run : absl::StrSplit(text, ',')) {
    const std::vector<absl::string_view> ends = absl::StrSplit(run, '-');
    int first = 0;
    int last = 0;
    const bool numeric = ends.size() <= 2 && absl::SimpleAtoi(ends.front(), &first) &&
                         absl::SimpleAtoi(ends.back(), &last);
    const bool rises = first >= set.end() && (ends.size() == 1 || last > first);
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
  for (auto a = runs_.begin(), b = other.runs_.begin();
       a != runs_.end() && b != other.runs_.end();) {
    count += std::max(0, std::min(a->second, b->second) - std::max(a->first, b->first));
    ++(a->second < b->second ? a : b);
  }
  return count;
}

std::string IndexSet::ToString() const {
  std::string text;
  for (const auto& [first, end] : runs_) {
    absl::StrAppend(&text, text.empty() ? "" : ",", first);
    if (end - first > 1) absl::StrAppend(&text, end - first == 2 ? "," : "-", end - 1);
  }
  return text;
}

}  // namespace pinnace
