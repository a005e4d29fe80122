// A field is listed here if Kubernetes would run or place the pod differently for it, or if it is
// dropped. What only matters inside a container is not: on simulated nodes, that would be nearly
// every field of every manifest. docs/compatibility.md mirrors these tables.

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/api/field_errors.h"
#include "services/api-server/registry/advice/advice.h"
#include "services/api-server/registry/advice/pod_spec_of.h"

namespace pinnace {
namespace {

template <typename Part>
struct IgnoredField {
  const char* name;
  bool (*is_set)(const Part& part);
  const char* advice;
};

constexpr char kDropped[] =
    "dropped, as its feature gate is off in Kubernetes 1.34; remove it, or do without its effect";
constexpr char kNoVolumes[] =
    "Pinnace has no persistent volumes, so the pod is placed and started without waiting for the "
    "claim; if the volume ties it to some nodes, say so with node affinity";

template <bool (v1::VolumeProjection::*Has)() const>
bool Projects(const v1::VolumeSource& volume) {
  return absl::c_any_of(volume.projected().sources(),
                        [](const v1::VolumeProjection& source) { return (source.*Has)(); });
}

constexpr IgnoredField<v1::PodSpec> kIgnoredInSpec[] = {
    {"runtimeClassName", [](const v1::PodSpec& spec) { return spec.has_runtime_class_name(); },
     "Pinnace has no RuntimeClasses, so the class adds no node selector, tolerations or overhead; "
     "state those in the pod"},
    {"resourceClaims", [](const v1::PodSpec& spec) { return !spec.resource_claims().empty(); },
     "Pinnace allocates no devices, so the pod is placed without them; request an extended "
     "resource, such as example.com/gpu, instead"},
    {"hostnameOverride", [](const v1::PodSpec& spec) { return spec.has_hostname_override(); },
     kDropped},
};

constexpr IgnoredField<v1::VolumeSource> kIgnoredInVolume[] = {
    {"persistentVolumeClaim",
     [](const v1::VolumeSource& volume) { return volume.has_persistent_volume_claim(); },
     kNoVolumes},
    {"ephemeral", [](const v1::VolumeSource& volume) { return volume.has_ephemeral(); },
     kNoVolumes},
    {"image", [](const v1::VolumeSource& volume) { return volume.has_image(); }, kDropped},
    {"projected.sources[*].clusterTrustBundle",
     Projects<&v1::VolumeProjection::has_cluster_trust_bundle>, kDropped},
    {"projected.sources[*].podCertificate", Projects<&v1::VolumeProjection::has_pod_certificate>,
     kDropped},
};

constexpr IgnoredField<v1::Container> kIgnoredInContainer[] = {
    {"restartPolicyRules",
     [](const v1::Container& container) { return !container.restart_policy_rules().empty(); },
     kDropped},
    {"lifecycle.stopSignal",
     [](const v1::Container& container) { return container.lifecycle().has_stop_signal(); },
     kDropped},
    {"env[*].valueFrom.fileKeyRef",
     [](const v1::Container& container) {
       return absl::c_any_of(container.env(), [](const v1::EnvVar& variable) {
         return variable.value_from().has_file_key_ref();
       });
     },
     kDropped},
};

class IgnoredFieldFinder {
 public:
  template <typename Part, size_t N>
  void Search(const IgnoredField<Part> (&table)[N], const Part& part, const FieldPath& path) {
    for (const IgnoredField<Part>& field : table) {
      if (!field.is_set(part) || absl::c_linear_search(found_, field.name)) continue;
      found_.push_back(field.name);
      warnings_.push_back(absl::StrCat(path.Child(field.name).ToString(), ": ", field.advice));
    }
  }

  std::vector<std::string> Take() { return std::move(warnings_); }

 private:
  std::vector<absl::string_view> found_;
  std::vector<std::string> warnings_;
};

}  // namespace

std::vector<std::string> WarnOfIgnoredFields(const Message& object) {
  const auto [spec, root] = PodSpecOf(object);
  if (spec == nullptr) return {};
  const FieldPath path(root);
  IgnoredFieldFinder finder;
  finder.Search(kIgnoredInSpec, *spec, path);
  for (int i = 0; i < spec->volumes_size(); ++i) {
    finder.Search(kIgnoredInVolume, spec->volumes(i).volume_source(),
                  path.Child("volumes").Index(i));
  }
  for (int i = 0; i < spec->init_containers_size(); ++i) {
    finder.Search(kIgnoredInContainer, spec->init_containers(i),
                  path.Child("initContainers").Index(i));
  }
  for (int i = 0; i < spec->containers_size(); ++i) {
    finder.Search(kIgnoredInContainer, spec->containers(i), path.Child("containers").Index(i));
  }
  return finder.Take();
}

}  // namespace pinnace
