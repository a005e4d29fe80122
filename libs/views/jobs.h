#pragma once

#include <map>
#include <optional>
#include <string>

#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "pinnace/v1/job.pb.h"

// Questions about a Job, shared by its validation, its controller and the tools.
namespace pinnace {

inline constexpr char kJobUidLabel[] = "batch.kubernetes.io/controller-uid";

// The types of a Job's conditions.
inline constexpr char kJobSuspended[] = "Suspended";
inline constexpr char kJobFailureTarget[] = "FailureTarget";
inline constexpr char kJobFailed[] = "Failed";
inline constexpr char kJobSuccessCriteriaMet[] = "SuccessCriteriaMet";
inline constexpr char kJobComplete[] = "Complete";

inline bool IsIndexed(const v1::JobSpec& spec) { return spec.completion_mode() == "Indexed"; }

// Whether a Job must have a startTime once it has finished. Only a Job that is suspended and has
// nothing to do needs none.
inline bool NeedsStartTimeToFinish(const v1::JobSpec& spec) {
  return !(spec.suspend() && spec.has_completions() && spec.completions() == 0);
}

// Returns when a Job became Complete or Failed, or nothing if it has not finished.
std::optional<absl::Time> FinishTimeOf(const v1::JobStatus& status);

// A set of a Job's completion indexes, which is written "0,2-4".
class IndexSet {
 public:
  // Returns nothing unless the indexes in `text` are in increasing order, with no spaces between
  // them.
  static std::optional<IndexSet> Parse(absl::string_view text);

  void Add(int index);
  // Removes every index that is `limit` or more.
  void KeepBelow(int limit);

  bool Contains(int index) const { return FirstMissingFrom(index) != index; }
  // Returns the lowest index that is at least `index` and is not in the set.
  int FirstMissingFrom(int index) const;
  int size() const;
  // Returns the highest index plus one, or 0 if the set is empty.
  int end() const { return runs_.empty() ? 0 : runs_.rbegin()->second; }
  int CountSharedWith(const IndexSet& other) const;
  std::string ToString() const;

 private:
  // Adds the indexes from `first` up to but not including `end`, none of which may be in the set.
  // If a run ends at `first`, that run is extended.
  void AddRun(int first, int end);

  // Runs of consecutive indexes, each as its first index and its last index plus one. No two runs
  // overlap or touch.
  std::map<int, int> runs_;
};

}  // namespace pinnace
