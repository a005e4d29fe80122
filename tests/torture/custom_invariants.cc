#include "tests/torture/custom_invariants.h"

#include <variant>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/object/conditions.h"
#include "libs/object/well_known.h"
#include "libs/text/json.h"
#include "libs/views/definitions.h"
#include "pinnace/v1/pod.pb.h"
#include "tests/torture/custom_kinds.h"

namespace pinnace::torture {
namespace {

// Returns the kind that a reference names if that is custom or that of definitions, or else null.
const Kind* OperatorKindOf(const Owner& owner) {
  if (owner.kind == kinds::kCustomResourceDefinition.name) return &kinds::kCustomResourceDefinition;
  for (const Kind* kind : CustomKinds()) {
    if (kind->name == owner.kind) return kind;
  }
  return nullptr;
}

bool IsDefinition(const Object& object) {
  return &object.kind() == &kinds::kCustomResourceDefinition;
}

}  // namespace

void CustomInvariants::OnSending(const Write& write) {
  const ObjectPtr target = disk_.Find(*write.kind, write.key);
  if (target == nullptr) return;
  if (std::holds_alternative<Write::Delete>(write.action) ||
      std::holds_alternative<Write::Evict>(write.action)) {
    deleted_by_users_.emplace(target->uid());
  }
  const auto* patch = std::get_if<Write::Patch>(&write.action);
  if (patch != nullptr && absl::StrContains(patch->json, kCleanupFinalizer)) {
    forced_definitions_.emplace(target->uid());
  }
}

void CustomInvariants::OnChange(const ObjectPtr& before, const ObjectPtr& after) {
  if (before && !before->terminating() && (!after || after->terminating())) CheckDeletion(*before);
  if (after == nullptr) {
    if (IsDefinition(*before)) CheckRemovedDefinition(*before);
    if (&before->kind() == &kinds::kNamespace) CheckRemovedNamespace(*before);
    return;
  }
  if (after->terminating() && after->HasFinalizer(kForegroundFinalizer)) {
    deleted_in_foreground_.emplace(after->uid());
  }
  if (before) CheckDroppedOwners(*before, *after);
  if (!after->kind().custom()) return;
  if (!before) CheckCreation(*after);
  CheckRule(*after);
}

void CustomInvariants::CheckDeletion(const Object& dependent) {
  for (const Owner& owner : dependent.owners()) {
    const bool is_live = FindOwner(dependent, owner) && !deleted_in_foreground_.contains(owner.uid);
    if (!is_live || HasOtherCauseToGo(dependent)) continue;
    fail_("no dependent of a live owner is collected",
          absl::StrCat(dependent.name(), " was deleted, but ", owner.name, " owns it"));
  }
}

void CustomInvariants::CheckDroppedOwners(const Object& before, const Object& after) {
  for (const Owner& owner : before.owners()) {
    const ObjectPtr stored = FindOwner(before, owner);
    if (stored == nullptr || stored->terminating()) continue;
    const auto is_same = [&](const Owner& kept) { return kept.uid == owner.uid; };
    if (absl::c_any_of(after.owners(), is_same)) continue;
    fail_("no live owner is forgotten", absl::StrCat(after.name(), " has lost ", owner.name));
  }
}

void CustomInvariants::CheckCreation(const Object& custom) {
  const ObjectPtr definition = FindDefinitionOf(custom.kind());
  if (definition != nullptr && !definition->terminating()) return;
  fail_("a deleted definition takes nothing new", absl::StrCat(custom.name(), " was made"));
}

void CustomInvariants::CheckRule(const Object& custom) {
  const std::string api_version = custom.ApiVersion();
  const char* field = SizeFieldOf(custom.kind(), api_version.substr(api_version.find('/') + 1));
  const Json content = ParseJson(custom.spec_bytes()).value_or(Json());
  const Json* spec = FindMember(content, "spec");
  const Json* size = spec != nullptr ? FindMember(*spec, field) : nullptr;
  if (size != nullptr && size->is_int64() && size->get_int64() <= kMaxSize) return;
  fail_("a stored object is valid in its version",
        absl::StrCat(custom.name(), " is ", custom.spec_bytes(), " in ", api_version));
}

void CustomInvariants::CheckRemovedDefinition(const Object& definition) {
  for (const Kind* kind : CustomKinds()) {
    if (kind->QualifiedPlural() != definition.name()) continue;
    for (const auto& [key, object] : disk_.objects(*kind)) {
      left_overs_.emplace(object->uid());
      if (forced_definitions_.contains(definition.uid())) continue;
      fail_("nothing outlives its definition", absl::StrCat(key.name, " is left"));
    }
  }
}

void CustomInvariants::CheckRemovedNamespace(const Object& ns) {
  for (const Kind* kind : CustomKinds()) {
    for (const ObjectPtr& object : disk_.objects(*kind).InNamespace(ns.name())) {
      if (left_overs_.contains(object->uid())) continue;
      fail_("nothing outlives its namespace",
            absl::StrCat(object->name(), " is left in ", ns.name()));
    }
  }
}

bool CustomInvariants::HasOtherCauseToGo(const Object& object) const {
  if (deleted_by_users_.contains(object.uid())) return true;
  const ObjectPtr ns = disk_.Find(kinds::kNamespace, {.name = std::string(object.ns())});
  if (ns != nullptr && ns->terminating()) return true;
  if (object.kind().custom()) {
    const ObjectPtr definition = FindDefinitionOf(object.kind());
    return definition != nullptr && definition->terminating();
  }
  // A pod gets this condition before it is preempted, or evicted from a node that is down.
  const auto status = Object::Parsed<v1::PodStatus>(object.status_bytes());
  return IsConditionTrue(status.conditions(), "DisruptionTarget");
}

ObjectPtr CustomInvariants::FindOwner(const Object& dependent, const Owner& owner) const {
  const Kind* kind = OperatorKindOf(owner);
  if (kind == nullptr) return nullptr;
  const absl::string_view ns = kind->namespaced ? dependent.ns() : "";
  const ObjectPtr& stored = disk_.objects(*kind).Find(ns, owner.name);
  return stored != nullptr && stored->uid() == owner.uid ? stored : nullptr;
}

ObjectPtr CustomInvariants::FindDefinitionOf(const Kind& kind) const {
  return disk_.Find(kinds::kCustomResourceDefinition, {.name = kind.QualifiedPlural()});
}

std::optional<std::string> CustomInvariants::Unconverged() const {
  for (const Kind* kind : CustomKinds()) {
    if (FindDefinitionOf(*kind) == nullptr) return absl::StrCat(kind->name, " is not defined");
  }
  // Each of these kinds may be waiting for those before it.
  std::vector<const Kind*> checked = {&kinds::kPod};
  checked.insert(checked.end(), CustomKinds().begin(), CustomKinds().end());
  checked.push_back(&kinds::kCustomResourceDefinition);
  for (const Kind* kind : checked) {
    for (const auto& [key, object] : disk_.objects(*kind)) {
      if (object->terminating()) {
        return absl::StrCat(key.name, " has not gone, and waits for ",
                            absl::StrJoin(object->Finalizers(), ", "));
      }
      for (const Owner& owner : object->owners()) {
        if (OperatorKindOf(owner) == nullptr || FindOwner(*object, owner) != nullptr) continue;
        return absl::StrCat(key.name, " still names its deleted owner ", owner.name);
      }
    }
  }
  return std::nullopt;
}

}  // namespace pinnace::torture
