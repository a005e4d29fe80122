#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "services/scheduler/profile.h"
#include "tools/inspect/apply/manifest_files.h"
#include "tools/inspect/dump/dump.h"
#include "tools/inspect/warnings.h"
#include "tools/local/connection.h"
#include "tools/plan/forecast.h"
#include "tools/plan/survival.h"

// Says what a change or a loss would do to a cluster, by trying it on a copy. docs/plan.md
// describes the answers.
//
//   absl::StatusOr<Plan> plan = MakePlan(dump, profiles, {.drain = {"zone/zone-a"}}, warn);
//   if (plan.ok()) Print(PlanToText(*plan));
namespace pinnace::plan {

// What to try, in the order of the fields. A node is named as NAME or node/NAME, and all the nodes
// of a zone as zone/NAME.
struct Question {
  std::vector<inspect::NamedManifest> apply;
  std::vector<std::string> remove;  // The objects to delete, each as KIND/NAME.
  std::string ns;                   // Their namespace, or empty for "default".
  std::vector<std::string> drain;
  std::vector<std::string> lose;
  // If set, the loss of each single node or zone is tried after the change.
  std::optional<FailureDomain> survive;
};

struct Plan {
  // Whether the forecast and every single loss are clean.
  bool is_clean() const;

  bool has_change = false;  // Whether the question applies, deletes, drains or loses anything.
  Forecast forecast;
  std::vector<SingleLoss> losses;  // Empty unless the question has `survive`.
};

// Returns all of a live cluster's objects that a plan needs.
absl::StatusOr<inspect::Dump> TakeDumpForPlan(local::Connection& cluster);

// Fails if the dump or the question is not valid, or a manifest is refused.
absl::StatusOr<Plan> MakePlan(const inspect::Dump& dump,
                              const std::vector<scheduler::ProfileConfig>& profiles,
                              Question question, const inspect::WarningHandler& warn);

}  // namespace pinnace::plan
