#include "libs/codec/patch/managed_fields.h"

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <boost/json.hpp>

#include "libs/catalog/kind_rules.h"
#include "libs/codec/object_json.h"
#include "libs/codec/patch/last_applied.h"
#include "libs/codec/patch/ownership.h"
#include "libs/codec/patch/patch_errors.h"
#include "libs/codec/patch/structure.h"
#include "libs/object/encode.h"
#include "libs/object/errors.h"
#include "pinnace/v1/subresources.pb.h"

namespace pinnace {
namespace {

using Subresource = ManagedWrite::Subresource;
using Conflicts = std::map<Manager, FieldSet>;

Ownership OwnershipOf(const Message* live) {
  if (live == nullptr) return {};
  return Ownership::Read(MetadataOf(*live)).value_or(Ownership());
}

// The entries from which an ordinary write starts.
Ownership StartingOwnership(const Message* live, const v1::ObjectMeta& sent,
                            Subresource subresource) {
  if (subresource != Subresource::kNone) return OwnershipOf(live);
  if (sent.managed_fields_size() == 1 && sent.managed_fields(0).ByteSizeLong() == 0) return {};
  std::optional<Ownership> given = Ownership::Read(sent);
  return given && !given->entries().empty() ? *std::move(given) : OwnershipOf(live);
}

FieldChanges OwnableChanges(const KindVersion& served, Subresource subresource, const Json& before,
                            const Json& after) {
  FieldChanges changes = CompareFields(served.schema(), before, after);
  KeepOwnable(served, subresource, changes.set);
  KeepOwnable(served, subresource, changes.removed);
  return changes;
}

// An ordinary write to the scale is recorded as a write to a Scale, which has no `replicas` when
// they are 0, and is not tracked when nobody owns them. In both cases the writer gains nothing.
bool ScaleTakesOwnership(const Ownership& ownership, const FieldChanges& changes,
                         const Json& scaled) {
  const Json* spec = FindMember(scaled, "spec");
  const Json* replicas = spec != nullptr ? FindMember(*spec, "replicas") : nullptr;
  if (replicas == nullptr || *replicas == Json(0)) return false;
  return absl::c_any_of(ownership.entries(), [&](const auto& each) {
    return !each.second.fields.Intersection(changes.set).empty();
  });
}

absl::Status CheckConfiguration(const Message& prototype, const Json& configuration) {
  const Schema& schema = Schema::Of(prototype);
  if (StringMember(configuration, "apiVersion") != schema.api_version() ||
      StringMember(configuration, "kind") != schema.name()) {
    return BadRequestError(absl::StrCat("invalid object type: the configuration needs apiVersion ",
                                        schema.api_version(), " and kind ", schema.name()));
  }
  const Json* metadata = FindMember(configuration, "metadata");
  const Json* entries = metadata != nullptr ? FindMember(*metadata, "managedFields") : nullptr;
  if (entries != nullptr && !entries->is_null()) {
    return BadRequestError("metadata.managedFields must be nil");
  }

  const std::unique_ptr<Message> message(prototype.New());
  std::vector<FieldProblem> problems;
  absl::Status status = FromJson(configuration, *message, &problems);
  if (status.ok() && !problems.empty()) {
    const FieldProblem& unknown = problems.front();
    status =
        absl::InvalidArgumentError(absl::StrCat(".", unknown.path, ": field not declared in schema",
                                                unknown.fix.empty() ? "" : "; ", unknown.fix));
  }
  if (status.ok()) status = CheckListKeys(schema, configuration);
  if (status.ok()) return status;
  return MistakenPatchError(
      absl::StrCat("failed to create typed patch object: ", status.message()));
}

// What a Scale says about the object that it scales.
Json ScaleAsParent(const Json& scale) {
  boost::json::object parent;
  if (const Json* spec = FindMember(scale, "spec")) parent["spec"] = *spec;
  const Json* metadata = FindMember(scale, "metadata");
  boost::json::object& preconditions = parent["metadata"].emplace_object();
  for (const char* name : {"uid", "resourceVersion"}) {
    const Json* value = metadata != nullptr ? FindMember(*metadata, name) : nullptr;
    if (value != nullptr) preconditions[name] = *value;
  }
  return parent;
}

// `fields`, and every named field on the way to one of them.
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

// What may go when a manager stops applying `fields`. A branch goes whole, with the defaults inside
// it. The exceptions are the places where components, which own nothing, keep what they write: the
// top-level fields, and the lists and maps directly under metadata and status.
FieldSet Removable(const FieldSet& fields) {
  const FieldSet enclosing = WithEnclosing(fields);
  FieldSet removable;
  for (const auto& [step, top] : enclosing.children()) {
    if (fields.Find(step)->children().empty() && step != "f:spec" && step != "f:status") {
      removable.Add(step, top);
    }
    FieldSet inner;
    for (auto [name, branch] : top.children()) {
      const bool shared = step == "f:metadata" || step == "f:status";
      if (shared && !branch.children().empty()) branch.set_has_self(false);
      inner.Add(name, std::move(branch));
    }
    removable.Add(step, std::move(inner));
  }
  return removable;
}

// Removes from `merged` what its manager applied last time, unless it is still owned.
void Prune(const Schema& schema, Json& merged, const FieldSet& last_applied,
           const Ownership& ownership) {
  FieldSet owned;
  for (const auto& [manager, entry] : ownership.entries()) owned.Add(entry.fields);
  FieldSet dropped = Removable(last_applied);
  dropped.Subtract(WithEnclosing(owned));
  if (!dropped.empty()) RemoveFields(schema, merged, dropped);
}

Conflicts FindConflicts(const Ownership& ownership, const Manager& applier,
                        const FieldSet& changed) {
  Conflicts conflicts;
  for (const auto& [manager, entry] : ownership.entries()) {
    if (manager == applier) continue;
    FieldSet fields = entry.fields.Intersection(changed);
    if (!fields.empty()) conflicts.emplace(manager, std::move(fields));
  }
  return conflicts;
}

std::string Describe(const KindVersion& served, const Manager& manager) {
  std::string text;
  AppendJsonString(Excerpt(manager.name), text);
  if (!manager.subresource.empty()) {
    text += " with subresource ";
    AppendJsonString(Excerpt(manager.subresource), text);
  }
  if (!manager.applies) absl::StrAppend(&text, " using ", served.ApiVersion());
  return text;
}

absl::Status ApplyConflictError(const KindVersion& served, const Conflicts& conflicts) {
  ErrorDetails details = {.reason = "Conflict", .http_code = 409};
  std::string listing;
  size_t count = 0;
  for (const auto& [manager, fields] : conflicts) {
    const std::string rival = Describe(served, manager);
    if (count < FieldErrors::kMaxErrors) {
      absl::StrAppend(&listing, count == 0 ? "" : "\n", "conflicts with ", rival, ":");
    }
    for (std::string& path : fields.Paths()) {
      if (++count > FieldErrors::kMaxErrors) continue;
      absl::StrAppend(&listing, "\n- ", path);
      details.causes.push_back({"FieldManagerConflict", std::move(path), "conflict with " + rival});
    }
  }
  const FieldError& first = details.causes.front();
  return ApiError(
      absl::StatusCode::kAborted,
      count == 1 ? absl::StrCat("Apply failed with 1 conflict: ", first.message, ": ", first.field)
                 : absl::StrCat("Apply failed with ", count, " conflicts: ", listing),
      details);
}

// Whether storing `merged` would change a field. It may differ from `live` and still change none,
// by leaving out a default or spelling a quantity in another way.
bool ChangesAnything(const KindVersion& served, Subresource subresource, const Json& live,
                     const Json& merged) {
  const std::unique_ptr<Message> object = served.kind.NewMessage();
  if (!FromJson(merged, *object).ok()) return true;
  Normalize(*object);
  served.rules.SetDefaults(*object);
  const FieldChanges changes = OwnableChanges(served, subresource, live, ToJson(*object));
  return !changes.set.empty() || !changes.removed.empty();
}

void StoreOwnership(const KindVersion& served, const Ownership& ownership, Json& object) {
  v1::ObjectMeta metadata;
  ownership.Write(served, metadata);
  if (metadata.managed_fields().empty()) return;
  Json& target = object.get_object()["metadata"];
  if (!target.is_object()) target.emplace_object();
  target.get_object()["managedFields"] = std::move(ToJson(metadata).at("managedFields"));
}

// ServerSideApply() for a checked configuration in the shape of `kind`.
absl::StatusOr<Json> Apply(const KindVersion& served, const Message* live,
                           const Json& configuration, const ManagedWrite& write,
                           const ApplyOptions& options) {
  const Schema& schema = served.schema();
  const Json before = live != nullptr ? JsonWithoutOwnership(*live) : BlankObject(served.kind);
  Ownership ownership = OwnershipOf(live);
  if (ownership.entries().empty()) {
    ManagedWrite unknown = write;
    unknown.manager = "before-first-apply";
    ownership.Update(Manager::Of(unknown, /*applies=*/false),
                     OwnableChanges(served, write.subresource, BlankObject(served.kind), before),
                     write.time);
  }

  const Manager applier = Manager::Of(write, /*applies=*/true);
  Ownership::Entry& entry = ownership[applier];
  const FieldSet last_applied = std::exchange(entry.fields, FieldsOf(schema, configuration));
  KeepOwnable(served, write.subresource, entry.fields);
  Json merged = before;
  MergeFields(schema, merged, configuration);
  Prune(schema, merged, last_applied, ownership);
  if (Json* spec = merged.get_object().if_contains("spec");
      write.subresource == Subresource::kScale && spec != nullptr && spec->is_object()) {
    spec->get_object().emplace("replicas", 0);  // A Scale without replicas has none.
  }

  const FieldChanges changes = OwnableChanges(served, write.subresource, before, merged);
  const bool is_kubectl =
      write.manager == kKubectlManager && write.subresource != Subresource::kScale;
  if (!options.force) {
    FieldSet contested = changes.set;
    if (is_kubectl) contested.Subtract(StillAsLastApplied(schema, before));
    const Conflicts conflicts = FindConflicts(ownership, applier, contested);
    if (!conflicts.empty()) return ApplyConflictError(served, conflicts);
  }
  ownership.Release(changes, &applier);
  if (merged != before && (entry.fields != last_applied ||
                           ChangesAnything(served, write.subresource, before, merged))) {
    entry.time = write.time;
  }
  if (is_kubectl) RefreshLastApplied(merged, configuration);
  StoreOwnership(served, ownership, merged);
  return merged;
}

}  // namespace

void RecordUpdate(const KindVersion& served, const Message* live, Message& object,
                  const ManagedWrite& write) {
  v1::ObjectMeta& metadata = MutableMetadataOf(object);
  Ownership ownership = StartingOwnership(live, metadata, write.subresource);
  metadata.clear_managed_fields();
  if (live != nullptr && ownership.entries().empty()) return;

  const Json after = ToJson(object);
  FieldChanges changes =
      live != nullptr
          ? OwnableChanges(served, write.subresource, JsonWithoutOwnership(*live), after)
          : OwnableChanges(served, write.subresource, BlankObject(served.kind), after);
  if (write.subresource == Subresource::kScale && !ScaleTakesOwnership(ownership, changes, after)) {
    ownership.Release(changes);
  } else {
    ownership.Update(Manager::Of(write, /*applies=*/false), std::move(changes), write.time);
  }
  ownership.Write(served, metadata);
}

absl::StatusOr<Json> ServerSideApply(const KindVersion& served, const Message* live,
                                     const Json& configuration, const ManagedWrite& write,
                                     const ApplyOptions& options) {
  const bool scales = write.subresource == Subresource::kScale;
  const Message& type = scales ? v1::Scale::default_instance() : served.kind.prototype();
  if (absl::Status status = CheckConfiguration(type, configuration); !status.ok()) return status;
  if (scales) return Apply(served, live, ScaleAsParent(configuration), write, options);
  return Apply(served, live, configuration, write, options);
}

}  // namespace pinnace
