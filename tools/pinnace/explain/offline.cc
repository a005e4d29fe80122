#include "tools/pinnace/explain/offline.h"

#include <absl/strings/str_cat.h>

#include "libs/api/kind_rules.h"
#include "libs/api/rules/pod_admission.h"
#include "libs/api/wire.h"
#include "libs/base/text.h"
#include "services/scheduler/config/config_file.h"
#include "services/scheduler/explain/explain.h"
#include "tools/pinnace/explain/dump.h"
#include "tools/pinnace/objects/manifest_files.h"
#include "tools/pinnace/objects/output.h"

namespace pinnace {
namespace {

constexpr int64_t kUsualTolerationSeconds = 300;

// A dump without its PriorityClasses still shows their values, in the pods that have them.
std::optional<PriorityGrant> PriorityOf(const v1::PodSpec& spec, const Dump& dump) {
  const std::string& name = spec.priority_class_name();
  if (auto found = FindPriorityClass(dump.Of(kinds::kPriorityClass), name)) return found;
  const auto grant_in = [&](const v1::PodSpec& admitted) {
    return PriorityGrant{name, admitted.priority(), admitted.preemption_policy() != "Never"};
  };
  if (spec.has_priority()) return grant_in(spec);
  if (name.empty()) return std::nullopt;
  for (const auto& [key, pod] : dump.Of(kinds::kPod)) {
    if (wire::Bytes(pod->spec_bytes(), {v1::PodSpec::kPriorityClassNameFieldNumber}) == name) {
      return grant_in(Object::Parsed<v1::PodSpec>(pod->spec_bytes()));
    }
  }
  return std::nullopt;
}

absl::StatusOr<ObjectPtr> Admit(const Manifest& manifest, const std::string& ns, const Dump& dump) {
  auto pod = static_cast<const v1::Pod&>(*manifest.message);
  v1::ObjectMeta& metadata = *pod.mutable_metadata();
  if (metadata.namespace_().empty()) metadata.set_namespace_(ns.empty() ? kDefaultNamespace : ns);
  if (metadata.name().empty() && !metadata.generate_name().empty()) {
    metadata.set_name(metadata.generate_name() + "new");
  }
  // An export has been through admission, and its matchLabelKeys must not be merged twice.
  const bool exported = !metadata.uid().empty();
  for (v1::OwnerReference& owner : *metadata.mutable_owner_references()) {
    if (owner.uid().empty()) owner.set_uid("unknown");
  }
  Normalize(pod);
  const KindRules& rules = kinds::kPod.rules();
  rules.SetDefaults(pod);
  if (exported) return Object::From(pod);

  AddDefaultTolerations(*pod.mutable_spec(), kUsualTolerationSeconds);
  if (const absl::Status status = ResolvePriority(pod, PriorityOf(pod.spec(), dump));
      !status.ok()) {
    const bool unknown = LacksPriorityClass(status, pod.spec().priority_class_name());
    return absl::InvalidArgumentError(manifest.Explain(
        "spec.priorityClassName",
        absl::StrCat(status.message(), unknown ? "; add priorityclasses to the dump" : "")));
  }
  rules.PrepareForCreate(pod);
  FieldErrors errors;
  rules.Validate(pod, errors);
  std::vector<std::string> lines;
  for (const FieldError& error : errors.list())
    lines.push_back(manifest.Explain(error.field, error.message));
  if (!lines.empty()) return JoinErrors(lines);
  return Object::From(pod);
}

absl::StatusOr<Manifest> ReadPodFile(const std::string& path) {
  absl::StatusOr<std::vector<Manifest>> manifests = ReadManifestFile(path);
  if (!manifests.ok()) return manifests.status();
  if (manifests->size() != 1) {
    return absl::InvalidArgumentError(absl::StrCat(Printable(path), " must hold one Pod, not ",
                                                   manifests->size(),
                                                   " objects; give the others with -f"));
  }
  Manifest& manifest = manifests->front();
  if (manifest.kind != &kinds::kPod)
    return absl::InvalidArgumentError(manifest.Explain("kind", "must be Pod"));
  PrintWarnings(manifest.warnings);
  return std::move(manifest);
}

}  // namespace

absl::StatusOr<v1::ExplainResponse> ExplainOffline(const OfflineFiles& files,
                                                   const ObjectKey& key) {
  absl::StatusOr<scheduling::Config> config =
      files.config.empty() ? scheduling::Config{.profiles = {scheduling::ProfileConfig::Default()}}
                           : scheduling::ReadConfigFile(files.config);
  if (!config.ok()) return config.status();
  PrintWarnings(config->warnings);
  const absl::StatusOr<Manifest> pod_file = files.pod.empty() ? Manifest() : ReadPodFile(files.pod);
  if (!pod_file.ok()) return pod_file.status();
  const absl::StatusOr<Dump> dump = ReadDump(files.objects);
  if (!dump.ok()) return dump.status();
  PrintWarnings(dump->warnings);

  const absl::StatusOr<ObjectPtr> pod =
      files.pod.empty() ? dump->Of(kinds::kPod).Find(key) : Admit(*pod_file, key.ns, *dump);
  if (!pod.ok()) return pod.status();
  if (*pod == nullptr) {
    return absl::NotFoundError(absl::StrCat("the dump has no pod ", QuotedExcerpt(key.name),
                                            " in the namespace ", QuotedExcerpt(key.ns),
                                            "; name another with -n"));
  }

  scheduling::ClusterIndex index;
  // Nodes come first, so that each pod is counted only once.
  for (const auto& [name, node] : dump->Of(kinds::kNode)) index.Apply(nullptr, node);
  for (const Kind* kind : AllKinds()) {
    if (kind == &kinds::kNode) continue;
    for (const auto& [name, object] : dump->Of(*kind)) index.Apply(nullptr, object);
  }
  std::vector<scheduling::Profile> profiles;
  for (const scheduling::ProfileConfig& each : config->profiles)
    profiles.push_back(MakeProfile(index, each));
  return Explain(index, profiles, **pod, std::nullopt);
}

}  // namespace pinnace
