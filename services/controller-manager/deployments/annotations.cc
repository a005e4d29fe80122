#include "services/controller-manager/deployments/annotations.h"

#include <string>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/object/well_known.h"
#include "libs/views/deployments.h"
#include "libs/views/workloads.h"
#include "services/controller-manager/shared/annotations.h"

namespace pinnace::controller_manager {
namespace {

constexpr char kRevisionHistoryAnnotation[] = "deployment.kubernetes.io/revision-history";
constexpr size_t kMaxRevisionHistoryLength = 2000;

bool IsUserAnnotation(absl::string_view key) {
  constexpr const char* kReserved[] = {kLastAppliedAnnotation,     kRevisionAnnotation,
                                       kRevisionHistoryAnnotation, kDesiredReplicasAnnotation,
                                       kMaxReplicasAnnotation,     kRollbackToAnnotation};
  return !absl::c_linear_search(kReserved, key);
}

}  // namespace

std::optional<int> NumberIn(const StringMap& annotations, const char* key) {
  const auto found = annotations.find(key);
  if (found == annotations.end()) return std::nullopt;
  return ParseCountAnnotation(found->second);
}

int RevisionIn(const StringMap& annotations) {
  return NumberIn(annotations, kRevisionAnnotation).value_or(0);
}

void RaiseRevision(int revision, StringMap& annotations) {
  const int former = RevisionIn(annotations);
  if (former >= revision) return;
  annotations[kRevisionAnnotation] = absl::StrCat(revision);
  if (former == 0) return;
  std::string& history = annotations[kRevisionHistoryAnnotation];
  absl::StrAppend(&history, history.empty() ? "" : ",", former);
  // Drop the oldest revisions until the history fits.
  while (history.size() > kMaxRevisionHistoryLength) history.erase(0, history.find(',') + 1);
}

void CopyUserAnnotations(const StringMap& from, StringMap& to) {
  for (const auto& [key, value] : from) {
    if (IsUserAnnotation(key)) to[key] = value;
  }
}

void EraseUserAnnotations(StringMap& annotations) {
  for (auto entry = annotations.begin(); entry != annotations.end();) {
    if (IsUserAnnotation(entry->first)) {
      entry = annotations.erase(entry);
    } else {
      ++entry;
    }
  }
}

}  // namespace pinnace::controller_manager
