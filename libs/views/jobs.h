#pragma once

#include <map>
#include <optional>
#include <string>

#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "pinnace/v1/job.pb.h"

namespace pinnace {

inline constexpr char kJobUidLabel[] = "batch.kubernetes.io/controller-uid";

// A Job's conditions.
inline constexpr char kJobSuspended[] = "Suspended";
inline constexpr char kJobFailureTarget[] = "FailureTarget";
inline constexpr char kJobFailed[] = "Failed";
inline constexpr char kJobSuccessCriteriaMet[] = "SuccessCriteriaMet";
inline constexpr char kJobComplete[] = "Complete";

inline bool IsIndexed(const v1::JobSpec& spec) { return spec.completion_mode() == "Indexed"; }

// A finished Job has a startTime, unless it was suspended and had nothing to do.
inline bool NeedsStartTimeToFinish(const v1::JobSpec& spec) {
  return !(spec.suspend() && spec.has_completions() && spec.completions() == 0);
}

// When it became Complete or Failed, if it has.
std::optional<absl::Time> FinishOf(const v1::JobStatus& status);

// Some indexes of a Job, which are written "0,2-4".
class IndexSet {
 public:
  // Nothing unless they rise, with no spaces between them.
  static std::optional<IndexSet> Parse(absl::string_view text);

  void Add(int index);
  void KeepBelow(int limit);

  bool Contains(int index) const { return FirstMissingFrom(index) != index; }
  int FirstMissingFrom(int index) const;
  int size() const;
  int end() const { return runs_.empty() ? 0 : runs_.rbegin()->second; }  // Above them all.
  int CountSharedWith(const IndexSet& other) const;
  std::string ToString() const;

 private:
  // Adds indexes that are all missing, and joins them to a run that ends at `first`.
  void AddRun(int first, int end);

  std::map<int, int> runs_;  // From the first to beyond the last. No two touch.
};

}  // namespace pinnace
