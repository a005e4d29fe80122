#include "libs/apply/rehearsal.h"

#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "libs/codec/object_json.h"
#include "libs/codec/patch/managed_fields.h"
#include "libs/kinds/custom/conversion.h"
#include "libs/object/errors.h"
#include "libs/object/well_known.h"
#include "pinnace/v1/config.pb.h"
#include "pinnace/v1/custom_object.pb.h"

namespace pinnace {
namespace {

// Takes `object` through the steps of a create, or of an update if there is an `old` one.
absl::Status RunKindRules(const KindVersion& served, const ObjectKey& key,
                          const std::optional<v1::CustomObject>& old, v1::CustomObject& object) {
  const KindRules& rules = served.rules;
  object.mutable_metadata()->set_namespace_(key.ns);
  if (absl::Status status = rules.PruneApplied(object); !status.ok()) return status;
  rules.SetDefaults(object);

  FieldErrors errors;
  if (old) {
    if (served.HasStatusSubresource()) object.set_status(old->status());
    rules.PrepareForUpdate(object, *old);
    rules.Validate(object, errors);
    rules.ValidateUpdate(object, *old, errors);
  } else {
    object.mutable_metadata()->clear_resource_version();
    rules.PrepareForCreate(object);
    rules.Validate(object, errors);
  }
  return errors.empty() ? absl::OkStatus() : InvalidError(served.kind, key.name, errors);
}

// Returns the object that `write` makes of `old`.
absl::StatusOr<v1::CustomObject> MergeApplied(const KindVersion& served, const Write& write,
                                              const std::optional<v1::CustomObject>& old) {
  const auto& apply = std::get<Write::Apply>(write.action);
  const absl::StatusOr<Json> configuration = ParseJson(apply.json);
  if (!configuration.ok()) return configuration.status();
  const absl::StatusOr<Json> merged =
      ServerSideApply(served, old ? &*old : nullptr, *configuration,
                      {.manager = write.field_manager}, {.force = apply.force});
  if (!merged.ok()) return merged.status();
  v1::CustomObject object;
  if (absl::Status status = FromJson(*merged, object); !status.ok()) return status;
  return object;
}

// Whether two objects differ in more than the record of who owns their fields.
bool DiffersFrom(v1::CustomObject object, v1::CustomObject old) {
  object.mutable_metadata()->clear_managed_fields();
  old.mutable_metadata()->clear_managed_fields();
  return Encode(object) != Encode(old);
}

}  // namespace

WriteResult Rehearse(const Manifest& manifest, const Write& write, ObjectPtr stored) {
  const KindVersion& served = manifest.custom_version();
  std::optional<v1::CustomObject> old;
  if (stored != nullptr) {
    old = Relabel(served, Refresh(*manifest.custom, std::move(stored)))->As<v1::CustomObject>();
  }
  absl::StatusOr<v1::CustomObject> object = MergeApplied(served, write, old);
  if (!object.ok()) return {.status = object.status()};
  if (old && object->metadata().resource_version() != old->metadata().resource_version()) {
    return {.status = ConflictError(served.kind, write.key.name,
                                    "the object has changed since this resourceVersion")};
  }

  WriteResult result{.status = RunKindRules(served, write.key, old, *object),
                     .name = write.key.name};
  if (!result.status.ok()) return result;
  served.rules.Warn(*object, result.warnings);
  if (!old) {
    result.effect = WriteResult::Effect::kCreated;
  } else if (DiffersFrom(*std::move(object), *std::move(old))) {
    result.effect = WriteResult::Effect::kUpdated;
  }
  return result;
}

absl::Status ValidateAsNew(const Manifest& manifest, const ObjectKey& key) {
  auto object = static_cast<const v1::CustomObject&>(*manifest.message);
  return RunKindRules(manifest.custom_version(), key, /*old=*/std::nullopt, object);
}

Write NamespaceProbeFor(const Write& write) {
  v1::ConfigMap probe;
  probe.mutable_metadata()->set_namespace_(write.kind->namespaced ? write.key.ns
                                                                  : kDefaultNamespace);
  probe.mutable_metadata()->set_generate_name("dry-run-");
  Write create = Write::ToCreate(probe);
  create.dry_run = true;
  return create;
}

}  // namespace pinnace
