#include "libs/codec/patch/field_manager.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <boost/json.hpp>

#include "libs/codec/patch/last_applied.h"
#include "libs/codec/patch/patch_errors.h"
#include "libs/codec/patch/structure.h"
#include "libs/object/errors.h"
#include "libs/object/field_errors.h"
#include "libs/text/simple_path.h"

namespace pinnace {
namespace {

// The fields that an apply would change and that one other manager owns.
struct Conflict {
  std::string manager;  // The manager as a message describes it.
  FieldSet fields;
};

// Returns the member `name` of the member `parent` of `object`, or null if there is none.
const Json* FindNestedMember(const Json& object, absl::string_view parent, absl::string_view name) {
  const Json* holder = FindMember(object, parent);
  return holder != nullptr ? FindMember(*holder, name) : nullptr;
}

// Returns the paths of `fields` with `step` in front.
FieldSet Under(absl::string_view step, FieldSet fields) {
  FieldSet prefixed;
  prefixed.Add(step, std::move(fields));
  return prefixed;
}

// Returns those of `fields` that are at `path` or beneath it.
FieldSet OnlyAt(absl::Span<const absl::string_view> path, FieldSet fields) {
  if (path.empty()) return fields;
  const std::string step = absl::StrCat("f:", path.front());
  return Under(step, OnlyAt(path.subspan(1), fields.Take(step)));
}

// Leaves in `fields` only those that `write` can own. Nobody owns an object's identity, nor the
// metadata that the server fills in.
void KeepOwnable(const ManagedKind& kind, const ManagedWrite& write, FieldSet& fields) {
  if (write.IsToScale()) {
    fields = OnlyAt(SplitSimplePath(kind.replicas_path), std::move(fields));
    return;
  }
  if (kind.has_status_subresource) fields.Take(write.IsToStatus() ? "f:spec" : "f:status");
  fields.Take("f:apiVersion");
  fields.Take("f:kind");
  FieldSet metadata = fields.Take("f:metadata");
  metadata.set_has_self(false);
  for (absl::string_view step :
       {"f:name", "f:namespace", "f:uid", "f:selfLink", "f:creationTimestamp", "f:generation",
        "f:resourceVersion", "f:managedFields"}) {
    metadata.Take(step);
  }
  if (write.IsToStatus()) {
    for (const std::string& name : kind.status_reset_metadata) metadata.Take("f:" + name);
  }
  fields.Add("f:metadata", std::move(metadata));
}

FieldChanges OwnableChanges(const ManagedKind& kind, const ManagedWrite& write, const Json& before,
                            const Json& after) {
  FieldChanges changes = CompareFields(kind.schema, before, after);
  KeepOwnable(kind, write, changes.set);
  KeepOwnable(kind, write, changes.removed);
  return changes;
}

// Whether an ordinary write to the scale makes its manager the owner of the replicas. Kubernetes
// records it as a write to a Scale, which has no `replicas` when they are 0, and which is not
// tracked when nobody owns them. In both cases the writer gains nothing.
bool ScaleTakesOwnership(const ManagedKind& kind, const Ownership& ownership,
                         const FieldChanges& changes, const Json& scaled) {
  const Json* replicas = FindAtSimplePath(scaled, kind.replicas_path);
  if (replicas == nullptr || *replicas == Json(0)) return false;
  return absl::c_any_of(ownership.entries(), [&](const auto& owner) {
    return !owner.second.fields.Intersection(changes.set).empty();
  });
}

// Returns what a Scale says about the object that it scales, in the shape of that object.
Json ScaleAsParent(const ManagedKind& kind, const Json& scale) {
  Json parent;
  boost::json::object& preconditions = parent.emplace_object()["metadata"].emplace_object();
  for (const char* name : {"uid", "resourceVersion"}) {
    if (const Json* value = FindNestedMember(scale, "metadata", name)) preconditions[name] = *value;
  }
  if (const Json* replicas = FindNestedMember(scale, "spec", "replicas")) {
    SetAtSimplePath(parent, kind.replicas_path, *replicas);
  }
  return parent;
}

// Returns `fields`, and every named field on the way to one of them.
FieldSet WithEnclosing(const FieldSet& fields) {
  FieldSet all;
  all.set_has_self(fields.has_self());
  for (const auto& [step, child] : fields.children()) {
    FieldSet beneath = WithEnclosing(child);
    if (absl::StartsWith(step, "f:")) beneath.set_has_self(true);
    all.Add(step, std::move(beneath));
  }
  return all;
}

// Returns what may be removed when a manager stops applying `fields`. A branch is removed whole,
// with the defaults inside it. The exceptions are the places where components, which own nothing,
// keep what they write: the top-level fields, and the lists and maps directly under metadata and
// status.
FieldSet Removable(const ManagedKind& kind, const FieldSet& fields) {
  const FieldSet enclosing = WithEnclosing(fields);
  FieldSet removable;
  for (const auto& [step, top_level] : enclosing.children()) {
    if (kind.is_custom && step != "f:metadata") {
      removable.Add(step, top_level);
      continue;
    }
    const bool applied_as_leaf = fields.Find(step)->children().empty();
    if (applied_as_leaf && step != "f:spec" && step != "f:status") removable.Add(step, top_level);

    const bool shared_with_components = step == "f:metadata" || step == "f:status";
    FieldSet inner;
    for (auto [name, branch] : top_level.children()) {
      if (shared_with_components && !branch.children().empty()) branch.set_has_self(false);
      inner.Add(name, std::move(branch));
    }
    removable.Add(step, std::move(inner));
  }
  return removable;
}

// Removes from `merged` what its manager applied last time, unless some manager still owns it.
void Prune(const ManagedKind& kind, Json& merged, const FieldSet& last_applied,
           const Ownership& ownership) {
  FieldSet owned;
  for (const auto& [manager, entry] : ownership.entries()) owned.Add(entry.fields);
  FieldSet dropped = Removable(kind, last_applied);
  dropped.Subtract(WithEnclosing(owned));
  if (!dropped.empty()) RemoveFields(kind.schema, merged, dropped);
}

std::string DescribeManager(const Manager& manager, const Ownership::Entry& entry) {
  std::string text;
  AppendJsonString(Excerpt(manager.name), text);
  if (!manager.subresource.empty()) {
    text += " with subresource ";
    AppendJsonString(Excerpt(manager.subresource), text);
  }
  if (!manager.applies) absl::StrAppend(&text, " using ", entry.api_version);
  return text;
}

std::vector<Conflict> FindConflicts(const Ownership& ownership, const Manager& applier,
                                    const FieldSet& changed) {
  std::vector<Conflict> conflicts;
  for (const auto& [manager, entry] : ownership.entries()) {
    if (manager == applier) continue;
    FieldSet fields = entry.fields.Intersection(changed);
    if (!fields.empty()) conflicts.push_back({DescribeManager(manager, entry), std::move(fields)});
  }
  return conflicts;
}

absl::Status ApplyConflictError(const std::vector<Conflict>& conflicts) {
  ErrorDetails details = {.reason = "Conflict", .http_code = 409};
  std::string listing;
  size_t count = 0;
  for (const Conflict& conflict : conflicts) {
    if (count < FieldErrors::kMaxErrors) {
      absl::StrAppend(&listing, count == 0 ? "" : "\n", "conflicts with ", conflict.manager, ":");
    }
    for (std::string& path : conflict.fields.Paths()) {
      ++count;
      if (count > FieldErrors::kMaxErrors) continue;
      absl::StrAppend(&listing, "\n- ", path);
      details.causes.push_back(
          {"FieldManagerConflict", std::move(path), "conflict with " + conflict.manager});
    }
  }
  const FieldError& first = details.causes.front();
  const std::string message =
      count == 1 ? absl::StrCat("Apply failed with 1 conflict: ", first.message, ": ", first.field)
                 : absl::StrCat("Apply failed with ", count, " conflicts: ", listing);
  return ApiError(absl::StatusCode::kAborted, message, details);
}

// Whether storing `merged` would change a field. It may differ from `before` and still change none,
// by leaving out a default or by spelling a quantity in another way.
bool ChangesStoredFields(const ManagedKind& kind, const ManagedWrite& write, const Json& before,
                         const Json& merged) {
  const std::optional<Json> stored = kind.as_stored ? kind.as_stored(merged) : merged;
  if (!stored.has_value()) return true;
  const FieldChanges changes = OwnableChanges(kind, write, before, *stored);
  return !changes.set.empty() || !changes.removed.empty();
}

// Assigns every field of an untracked object to the manager "before-first-apply".
void StartTracking(const ManagedKind& kind, const Json& object, const ManagedWrite& write,
                   Ownership& ownership) {
  const Manager unknown = {.name = "before-first-apply",
                           .subresource = std::string(write.subresource)};
  ownership.Update(unknown, OwnableChanges(kind, write, kind.empty_object, object),
                   kind.api_version, write.time);
}

// Does the work of ApplyConfiguration(), for a configuration in the shape of the kind.
absl::StatusOr<Json> MergeConfiguration(const ManagedKind& kind, const Json& before,
                                        const Json& configuration, const ManagedWrite& write,
                                        const ApplyOptions& options, Ownership& ownership) {
  if (ownership.entries().empty()) StartTracking(kind, before, write, ownership);

  const Manager applier = Manager::Of(write, /*applies=*/true);
  Ownership::Entry& entry = ownership[applier];
  const FieldSet last_applied = std::move(entry.fields);
  entry.fields = FieldsOf(kind.schema, configuration);
  entry.api_version = kind.api_version;
  KeepOwnable(kind, write, entry.fields);

  Json merged = before;
  MergeFields(kind.schema, merged, configuration);
  Prune(kind, merged, last_applied, ownership);
  // A Scale without replicas means that there are to be none.
  if (write.IsToScale() && FindAtSimplePath(merged, kind.replicas_path) == nullptr) {
    SetAtSimplePath(merged, kind.replicas_path, 0);
  }

  const FieldChanges changes = OwnableChanges(kind, write, before, merged);
  const bool is_kubectl = write.manager == kKubectlManager && !write.IsToScale();
  if (!options.force) {
    FieldSet contested = changes.set;
    if (is_kubectl) contested.Subtract(StillAsLastApplied(kind.schema, before));
    const std::vector<Conflict> conflicts = FindConflicts(ownership, applier, contested);
    if (!conflicts.empty()) return ApplyConflictError(conflicts);
  }
  ownership.Release(changes, &applier);

  const bool has_effect = merged != before && (entry.fields != last_applied ||
                                               ChangesStoredFields(kind, write, before, merged));
  if (has_effect) entry.time = write.time;
  if (is_kubectl) RefreshLastApplied(merged, configuration);
  return merged;
}

}  // namespace

void TrackUpdate(const ManagedKind& kind, const Json& before, const Json& after,
                 const ManagedWrite& write, Ownership& ownership) {
  FieldChanges changes = OwnableChanges(kind, write, before, after);
  if (write.IsToScale() && !ScaleTakesOwnership(kind, ownership, changes, after)) {
    ownership.Release(changes);
    return;
  }
  ownership.Update(Manager::Of(write, /*applies=*/false), std::move(changes), kind.api_version,
                   write.time);
}

absl::Status CheckConfiguration(const Schema& schema, const Json& configuration,
                                absl::FunctionRef<absl::Status()> check_values) {
  if (StringMember(configuration, "apiVersion") != schema.api_version() ||
      StringMember(configuration, "kind") != schema.name()) {
    return BadRequestError(absl::StrCat("invalid object type: the configuration needs apiVersion ",
                                        schema.api_version(), " and kind ", schema.name()));
  }
  const Json* entries = FindNestedMember(configuration, "metadata", "managedFields");
  if (entries != nullptr && !entries->is_null()) {
    return BadRequestError("metadata.managedFields must be nil");
  }
  absl::Status status = check_values();
  if (status.ok()) status = CheckListKeys(schema, configuration);
  if (status.ok()) return status;
  return MistakenPatchError(
      absl::StrCat("failed to create typed patch object: ", status.message()));
}

absl::StatusOr<Json> ApplyConfiguration(const ManagedKind& kind, const Json& before,
                                        const Json& configuration, const ManagedWrite& write,
                                        const ApplyOptions& options, Ownership& ownership) {
  if (write.IsToScale()) {
    return MergeConfiguration(kind, before, ScaleAsParent(kind, configuration), write, options,
                              ownership);
  }
  return MergeConfiguration(kind, before, configuration, write, options, ownership);
}

}  // namespace pinnace
