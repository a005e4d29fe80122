#include "tools/plan/plan.h"

#include <algorithm>
#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "libs/base/text.h"
#include "libs/faults/faults.h"
#include "libs/object/blank_selector.h"
#include "libs/object/names.h"
#include "libs/object/well_known.h"
#include "tools/inspect/apply/applying.h"
#include "tools/inspect/workload_index.h"
#include "tools/plan/cluster_copy.h"
#include "tools/plan/conversion_webhooks.h"

namespace pinnace::plan {
namespace {

absl::Status CheckName(const Kind& kind, const ObjectKey& key) {
  const auto refusal = [&](absl::string_view field, absl::string_view problem) {
    return absl::InvalidArgumentError(absl::StrCat("the dump's ", kind.Singular(), " ",
                                                   QuotedExcerpt(key.ToString()), ": ", field, ": ",
                                                   problem));
  };
  if (const absl::string_view problem = CheckDnsSubdomain(key.name); !problem.empty()) {
    return refusal("metadata.name", problem);
  }
  if (!kind.namespaced) return absl::OkStatus();
  if (const absl::string_view problem = CheckDnsLabel(key.ns); !problem.empty()) {
    return refusal("metadata.namespace", problem);
  }
  return absl::OkStatus();
}

// Fails if a node, pod or workload has a name that no cluster allows. The copy could not write to
// such an object, and so would leave it as it is whatever happened.
absl::Status CheckNames(const inspect::Dump& dump) {
  for (const Kind* kind : inspect::WorkloadIndex::Kinds()) {
    // A budget's name need only be a segment of a path.
    if (kind == &kinds::kPodDisruptionBudget) continue;
    for (const auto& [key, object] : dump.Of(*kind)) {
      if (absl::Status status = CheckName(*kind, key); !status.ok()) return status;
    }
  }
  return absl::OkStatus();
}

// Returns the names of the nodes that the words stand for. Each word is NAME, node/NAME or
// zone/NAME.
absl::StatusOr<std::vector<std::string>> NodesNamedBy(const std::vector<std::string>& words,
                                                      const inspect::Dump& dump) {
  std::vector<std::string> nodes;
  for (const std::string& word : words) {
    const bool has_prefix = absl::StartsWith(word, "zone/") || NodeOfTarget(word);
    const absl::StatusOr<std::vector<std::string>> targets =
        ExpandTarget(has_prefix ? word : NodeTarget(word), dump.Of(kinds::kNode));
    if (!targets.ok()) {
      return absl::NotFoundError(
          absl::StrCat(targets.status().message(), "; give NODE or zone/ZONE"));
    }
    for (const std::string& target : *targets) nodes.push_back(NodeOfTarget(target).value_or(""));
  }
  return nodes;
}

// No pod exits in the copy, so any deadline would run out.
void RemoveActiveDeadline(Manifest& manifest) {
  if (manifest.kind->custom()) return;
  Json* spec = manifest.json.as_object().if_contains("spec");
  if (spec != nullptr && spec->is_object()) spec->as_object().erase("activeDeadlineSeconds");
}

// Returns the objects of the dump that the words stand for. Each word is KIND/NAME.
absl::StatusOr<std::vector<inspect::ObjectRef>> ObjectsNamedBy(
    const std::vector<std::string>& words, const std::string& ns, const inspect::Dump& dump) {
  std::vector<inspect::ObjectRef> refs;
  if (words.empty()) return refs;
  const Catalog catalog = dump.MakeCatalog();
  for (const std::string& word : words) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(word, absl::MaxSplits('/', 1));
    inspect::ObjectRef ref{catalog.FindBySpelling(parts.first), {.name = parts.second}};
    if (ref.kind == nullptr || ref.key.name.empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat(QuotedExcerpt(word), " is not KIND/NAME, for a kind that the cluster has"));
    }
    if (ref.kind == &kinds::kNode) {
      return absl::InvalidArgumentError("to try the cluster without a node, use --drain or --lose");
    }
    if (ref.kind->namespaced) ref.key.ns = ns.empty() ? kDefaultNamespace : ns;
    if (dump.Of(*ref.kind).Find(ref.key) == nullptr) {
      return absl::NotFoundError(absl::StrCat("there is no ", ref.ToString(), " to delete"));
    }
    refs.push_back(std::move(ref));
  }
  return refs;
}

absl::StatusOr<Change> ChangeOf(Question question, const inspect::Dump& dump) {
  absl::StatusOr<std::vector<std::string>> drain = NodesNamedBy(question.drain, dump);
  if (!drain.ok()) return drain.status();
  absl::StatusOr<std::vector<std::string>> lose = NodesNamedBy(question.lose, dump);
  if (!lose.ok()) return lose.status();
  absl::StatusOr<std::vector<inspect::ObjectRef>> remove =
      ObjectsNamedBy(question.remove, question.ns, dump);
  if (!remove.ok()) return remove.status();
  Change change{.apply = std::move(question.apply),
                .remove = *std::move(remove),
                .drain = *std::move(drain),
                .lose = *std::move(lose)};
  inspect::PutPrerequisitesFirst(change.apply);
  for (auto& [manifest, key] : change.apply) {
    RemoveActiveDeadline(manifest);
    if (absl::Status status = DropConversionWebhook(manifest); !status.ok()) return status;
  }
  return change;
}

}  // namespace

bool Plan::is_clean() const {
  return forecast.is_clean() && std::ranges::all_of(losses, &SingleLoss::is_clean);
}

absl::StatusOr<inspect::Dump> TakeDumpForPlan(local::Connection& cluster) {
  const Selection all_other_kinds = {.kind = nullptr};
  return inspect::TakeDump(cluster, {{.kind = &kinds::kEvent, .field_selector = kSelectNothing},
                                     {.kind = &kinds::kLease, .field_selector = kSelectNothing},
                                     all_other_kinds});
}

absl::StatusOr<Plan> MakePlan(const inspect::Dump& dump,
                              const std::vector<scheduler::ProfileConfig>& profiles,
                              Question question, const inspect::WarningHandler& warn) {
  if (absl::Status status = CheckNames(dump); !status.ok()) return status;
  const std::optional<FailureDomain> survive = question.survive;
  const absl::StatusOr<Change> change = ChangeOf(std::move(question), dump);
  if (!change.ok()) return change.status();

  ClusterCopy copy(dump, profiles);
  warn(copy.warnings());
  warn(WarnOfSkippedWebhooks(dump, change->apply));
  absl::StatusOr<Forecast> forecast = ForecastChange(copy, *change);
  if (!forecast.ok()) return forecast.status();
  Plan plan{.has_change = !change->apply.empty() || !change->remove.empty() ||
                          !change->drain.empty() || !change->lose.empty(),
            .forecast = *std::move(forecast)};
  if (survive) {
    absl::StatusOr<std::vector<SingleLoss>> losses = TrySingleLosses(copy, *survive);
    if (!losses.ok()) return losses.status();
    plan.losses = *std::move(losses);
  }
  return plan;
}

}  // namespace pinnace::plan
