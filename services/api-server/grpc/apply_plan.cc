#include "services/api-server/grpc/apply_plan.h"

#include <memory>
#include <string>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
#include <absl/types/span.h>

#include "libs/apply/dry_run.h"
#include "libs/apply/rehearsal.h"
#include "libs/object/encode.h"
#include "libs/object/errors.h"
#include "libs/rpc/cluster_wire.h"
#include "pinnace/v1/meta.pb.h"
#include "services/api-server/grpc/decoded_write.h"
#include "services/api-server/grpc/request_decoder.h"

namespace pinnace::api_server {
namespace {

ManifestOptions ManifestOptionsOf(const twin::ApplyRequest& request, const Catalog& catalog) {
  const twin::FieldValidation validation = request.options().field_validation();
  const bool allow_unknown_fields =
      validation == twin::FIELD_VALIDATION_WARN || validation == twin::FIELD_VALIDATION_IGNORE;
  return {.allow_unknown_fields = allow_unknown_fields, .catalog = &catalog};
}

std::vector<size_t> PlacesWithDefinitionsFirst(const std::vector<Manifest>& manifests) {
  std::vector<size_t> places(manifests.size());
  absl::c_iota(places, 0);
  absl::c_stable_partition(places,
                           [&](size_t place) { return IsDefinitionManifest(manifests[place]); });
  return places;
}

// `write` starts with the options of the request.
absl::StatusOr<Write> WriteOfManifest(const twin::ApplyRequest& request, const Manifest& manifest,
                                      Write write) {
  const v1::ObjectMeta& metadata = MetadataOf(*manifest.message);
  if (metadata.name().empty()) {
    return BadRequestError(
        manifest.Explain("metadata.name", "required; to use generateName, call Create"));
  }
  const std::string& ns =
      metadata.namespace_().empty() ? request.namespace_() : metadata.namespace_();
  write.kind = manifest.kind;
  write.version = manifest.version;
  write.key = KeyFor(*manifest.kind, ns, metadata.name());
  write.action = Write::Apply{.json = WriteJson(manifest.json), .force = request.force()};
  return write;
}

void AddDeprecationWarning(Manifest& manifest) {
  if (manifest.custom == nullptr) return;
  const std::string& warning = manifest.custom_version().deprecation_warning;
  if (!warning.empty()) manifest.warnings.push_back(warning);
}

// Returns a custom object as its manifest has it, with its namespace and its defaults.
ObjectPtr DefaultedObjectOf(const Manifest& manifest, const ObjectKey& key) {
  const std::unique_ptr<Message> object = manifest.kind->NewMessage();
  object->CopyFrom(*manifest.message);
  MutableMetadataOf(*object).set_namespace_(key.ns);
  manifest.custom_version().rules.SetDefaults(*object);
  return Object::FromBytes(*manifest.kind, Encode(*object));
}

}  // namespace

absl::StatusOr<std::vector<Manifest>> ReadAppliedManifests(const twin::ApplyRequest& request,
                                                           const Catalog& catalog,
                                                           const Identity& caller) {
  absl::StatusOr<std::vector<Manifest>> manifests =
      ReadBuiltInManifests(request.manifest(), "manifest", ManifestOptionsOf(request, catalog));
  if (!manifests.ok()) return manifests;
  if (manifests->empty()) return BadRequestError("manifest: it holds no object");
  if (manifests->size() > kMaxWritesPerBatch) {
    return TooLargeError(absl::StrCat("a manifest may hold ", kMaxWritesPerBatch, " objects, not ",
                                      manifests->size(), ": send several"));
  }
  // The registry would refuse it too, but only after PlanApply() has interned its kind for good.
  if (caller.role != Identity::Role::kAdmin && absl::c_any_of(*manifests, IsDefinitionManifest)) {
    return absl::PermissionDeniedError("only an administrator may apply a definition");
  }
  return manifests;
}

bool IsDefinitionManifest(const Manifest& manifest) {
  return manifest.kind == &kinds::kCustomResourceDefinition;
}

absl::StatusOr<ApplyPlan> PlanApply(const twin::ApplyRequest& request,
                                    std::vector<Manifest> manifests, const Catalog& catalog,
                                    const Identity& caller) {
  const absl::StatusOr<Write> options = WriteDecoderFor(catalog, caller).Decode(request.options());
  if (!options.ok()) return options.status();
  const absl::Status decoded =
      DecodeCustomManifests(absl::MakeSpan(manifests), ManifestOptionsOf(request, catalog));
  if (!decoded.ok()) return decoded;

  ApplyPlan plan{.places = PlacesWithDefinitionsFirst(manifests)};
  for (const size_t place : plan.places) {
    Manifest& manifest = plan.manifests.emplace_back(std::move(manifests[place]));
    absl::StatusOr<Write> write = WriteOfManifest(request, manifest, *options);
    if (!write.ok()) return write.status();
    plan.writes.push_back(*std::move(write));
    AddDeprecationWarning(manifest);
  }
  return plan;
}

WriteBatch DryRunOfPlan(const ApplyPlan& plan) {
  WriteBatch batch = DryRunOf(plan.writes);
  for (size_t i = 0; i < plan.writes.size(); ++i) {
    if (plan.manifests[i].awaits_definition) batch.writes[i] = NamespaceProbeFor(plan.writes[i]);
  }
  return batch;
}

bool NeedsRehearsal(const ApplyPlan& plan, size_t index, const WriteResult& result) {
  const Manifest& manifest = plan.manifests[index];
  if (manifest.custom == nullptr) return false;
  if (result.status.ok()) return manifest.awaits_definition;
  return AwaitsPrerequisite(plan.writes, index, result.status);
}

WriteResult RehearseObject(const ApplyPlan& plan, size_t index, ObjectPtr stored) {
  const Manifest& manifest = plan.manifests[index];
  const Write& write = plan.writes[index];
  WriteResult result = Rehearse(manifest, write, std::move(stored));
  if (result.status.ok() && write.dry_run) result.object = DefaultedObjectOf(manifest, write.key);
  return result;
}

}  // namespace pinnace::api_server
