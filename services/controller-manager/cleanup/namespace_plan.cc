#include "services/controller-manager/cleanup/namespace_plan.h"

#include <string>
#include <utility>

#include <absl/container/btree_map.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/object/conditions.h"
#include "libs/object/encode.h"
#include "libs/object/well_known.h"

namespace pinnace::controller_manager {
namespace {

constexpr size_t kMaxDeletesPerSync = 2000;

using Counts = absl::btree_map<std::string, int>;

// Visits the namespace's objects until `visit` returns false.
template <typename Visit>
void ForEachIn(const ObjectTable& table, absl::string_view ns, Visit visit) {
  for (auto it = table.LowerBound(ns, ""); it != table.end() && it->first.ns == ns; ++it) {
    if (!visit(it->second)) return;
  }
}

// Returns the table of pods if the namespace has any pod, and otherwise every table that has an
// object in the namespace.
std::vector<const ObjectTable*> TablesToEmpty(absl::string_view ns,
                                              absl::Span<const ObjectTable* const> contents) {
  std::vector<const ObjectTable*> tables;
  for (const ObjectTable* table : contents) {
    const auto first = table->LowerBound(ns, "");
    if (first == table->end() || first->first.ns != ns) continue;
    if (&first->second->kind() == &kinds::kPod) return {table};
    tables.push_back(table);
  }
  return tables;
}

// Deleting an object again, in the background, ends its wait for its dependents. That does not work
// on a pod within its grace period.
bool NeedsDeletion(const Object& object) {
  if (!object.terminating()) return true;
  return &object.kind() != &kinds::kPod && object.HasFinalizer(kForegroundFinalizer);
}

std::string DescribeCounts(const Counts& counts, absl::string_view verb) {
  return absl::StrJoin(counts, ", ", [&](std::string* out, const auto& count) {
    absl::StrAppend(out, count.first, verb, count.second, " resource instances");
  });
}

v1::NamespaceStatus StatusOfNamespace(const Object& ns,
                                      absl::Span<const ObjectTable* const> remaining,
                                      absl::Time now) {
  Counts resources;
  Counts finalizers;
  for (const ObjectTable* table : remaining) {
    const Kind& kind = table->begin()->second->kind();
    int& count = resources[absl::StrCat(kind.plural, ".", kind.group)];
    ForEachIn(*table, ns.name(), [&](const ObjectPtr& object) {
      ++count;
      for (absl::string_view finalizer : object->Finalizers()) ++finalizers[finalizer];
      return true;
    });
  }

  auto status = Object::Parsed<v1::NamespaceStatus>(ns.status_bytes());
  const auto set_condition = [&](const ConditionState& state) {
    SetCondition(*status.mutable_conditions(), state, now);
  };
  status.set_phase("Terminating");
  set_condition({"NamespaceDeletionDiscoveryFailure", kFalse, "ResourcesDiscovered",
                 "All resources successfully discovered"});
  set_condition({"NamespaceDeletionGroupVersionParsingFailure", kFalse, "ParsedGroupVersions",
                 "All legacy kube types successfully parsed"});
  set_condition({"NamespaceDeletionContentFailure", kFalse, "ContentDeleted",
                 "All content successfully deleted, may be waiting on finalization"});
  if (resources.empty()) {
    set_condition({"NamespaceContentRemaining", kFalse, "ContentRemoved",
                   "All content successfully removed"});
  } else {
    set_condition(
        {"NamespaceContentRemaining", kTrue, "SomeResourcesRemain",
         absl::StrCat("Some resources are remaining: ", DescribeCounts(resources, " has "))});
  }
  if (finalizers.empty()) {
    set_condition({"NamespaceFinalizersRemaining", kFalse, "ContentHasNoFinalizers",
                   "All content-preserving finalizers finished"});
  } else {
    set_condition({"NamespaceFinalizersRemaining", kTrue, "SomeFinalizersRemain",
                   absl::StrCat("Some content in the namespace has finalizers remaining: ",
                                DescribeCounts(finalizers, " in "))});
  }
  return status;
}

}  // namespace

NamespacePlan PlanNamespaceDeletion(const Object& ns, absl::Span<const ObjectTable* const> contents,
                                    absl::Time now) {
  NamespacePlan plan;
  const std::vector<const ObjectTable*> tables = TablesToEmpty(ns.name(), contents);
  for (const ObjectTable* table : tables) {
    ForEachIn(*table, ns.name(), [&](const ObjectPtr& object) {
      if (NeedsDeletion(*object)) plan.remove.push_back(object);
      return plan.remove.size() < kMaxDeletesPerSync;
    });
  }
  if (!plan.remove.empty()) return plan;

  v1::NamespaceStatus status = StatusOfNamespace(ns, tables, now);
  if (Encode(status) != ns.status_bytes()) plan.status = std::move(status);
  plan.empty = tables.empty() && !plan.status;
  return plan;
}

}  // namespace pinnace::controller_manager
