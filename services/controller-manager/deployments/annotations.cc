#include "services/controller-manager/deployments/annotations.h"

#include <cstdint>
#include <string>

#include <absl/algorithm/container.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "libs/object/well_known.h"
#include "libs/views/deployments.h"
#include "libs/views/workloads.h"

namespace pinnace::controller_manager {
namespace {

constexpr char kRevisionHistoryAnnotation[] = "deployment.kubernetes.io/revision-history";
constexpr size_t kLongestRevisionHistory = 2000;

bool IsUsersAnnotation(absl::string_view key) {
  constexpr const char* kReserved[] = {kLastAppliedAnnotation,     kRevisionAnnotation,
                                       kRevisionHistoryAnnotation, kDesiredReplicasAnnotation,
                                       kMaxReplicasAnnotation,     kRollbackToAnnotation};
  return !absl::c_linear_search(kReserved, key);
}

}  // namespace

std::optional<int> NumberIn(const StringMap& annotations, const char* key) {
  const auto found = annotations.find(key);
  int number = 0;
  if (found == annotations.end() || !absl::SimpleAtoi(found->second, &number)) return std::nullopt;
  return number >= 0 && number < INT32_MAX ? std::optional(number) : std::nullopt;
}

int RevisionIn(const StringMap& annotations) {
  return NumberIn(annotations, kRevisionAnnotation).value_or(0);
}

void RaiseRevision(int revision, StringMap& set) {
  const int before = RevisionIn(set);
  if (before >= revision) return;
  set[kRevisionAnnotation] = absl::StrCat(revision);
  if (before == 0) return;
  std::string& history = set[kRevisionHistoryAnnotation];
  absl::StrAppend(&history, history.empty() ? "" : ",", before);
  while (history.size() > kLongestRevisionHistory) history.erase(0, history.find(',') + 1);
}

void CopyUsersAnnotations(const StringMap& from, StringMap& to) {
  for (const auto& [key, value] : from) {
    if (IsUsersAnnotation(key)) to[key] = value;
  }
}

void EraseUsersAnnotations(StringMap& annotations) {
  for (auto each = annotations.begin(); each != annotations.end();) {
    if (IsUsersAnnotation(each->first)) {
      each = annotations.erase(each);
    } else {
      ++each;
    }
  }
}

}  // namespace pinnace::controller_manager
