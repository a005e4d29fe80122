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

absl::StatusOr<std::unique_ptr<OfflineCluster>> OfflineCluster::Read(
    const std::vector<std::string>& paths, const std::string& config_file) {
  absl::StatusOr<scheduling::Config> config =
      config_file.empty() ? scheduling::Config{.profiles = {scheduling::ProfileConfig::Default()}}
                          : scheduling::ReadConfigFile(config_file);
  if (!config.ok()) return config.status();
  PrintWarnings(config->warnings);
  absl::StatusOr<Dump> dump = ReadDump(paths);
  if (!dump.ok()) return dump.status();
  PrintWarnings(dump->warnings);
  return std::make_unique<OfflineCluster>(*std::move(dump), std::move(config->profiles));
}

OfflineCluster::OfflineCluster(Dump dump, std::vector<scheduling::ProfileConfig> profiles)
    : dump_(std::move(dump)) {
  // Nodes come first, so that each pod is counted only once.
  for (const auto& [name, node] : dump_.Of(kinds::kNode)) index_.Apply(nullptr, node);
  for (const Kind* kind : AllKinds()) {
    if (kind == &kinds::kNode) continue;
    for (const auto& [name, object] : dump_.Of(*kind)) index_.Apply(nullptr, object);
  }
  for (scheduling::ProfileConfig& each : profiles) {
    // A dump that leaves claims out does not show that they are missing.
    if (dump_.Of(kinds::kPersistentVolumeClaim).empty()) std::erase(each.filters, "VolumeBinding");
    profiles_.push_back(MakeProfile(index_, std::move(each)));
  }
}

absl::StatusOr<ObjectPtr> OfflineCluster::Find(const Kind& kind, const ObjectKey& key) const {
  if (const ObjectPtr& found = dump_.Of(kind).Find(key)) return found;
  return absl::NotFoundError(absl::StrCat("the dump has no ", kind.Singular(), " ",
                                          QuotedExcerpt(key.name), " in the namespace ",
                                          QuotedExcerpt(key.ns), "; name another with -n"));
}

absl::StatusOr<ObjectPtr> OfflineCluster::AdmitPodFile(const std::string& path,
                                                       const std::string& ns) const {
  const absl::StatusOr<Manifest> manifest = ReadPodFile(path);
  return manifest.ok() ? Admit(*manifest, ns, dump_) : manifest.status();
}

v1::ExplainResponse OfflineCluster::Explain(const Object& pod) {
  return scheduling::Explain(index_, profiles_, pod, std::nullopt);
}

}  // namespace pinnace
