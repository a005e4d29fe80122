// A field is listed here if Kubernetes would run or place the pod differently for it, or if it is
// dropped. What only simulated nodes ignore is not: that would be nearly every field of every
// manifest. docs/compatibility.md mirrors these tables.

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/contracts/unsupported.h"
#include "libs/object/field_errors.h"
#include "services/api-server/registry/advice/advice.h"
#include "services/api-server/registry/advice/pod_spec_of.h"

namespace pinnace::api_server {
namespace {

template <typename Part>
struct IgnoredField {
  const char* name;
  bool (*is_set)(const Part& part);
  const char* advice;
};

constexpr char kDropped[] =
    "dropped, as its feature gate is off in Kubernetes 1.34; remove it, or do without its effect";

template <bool (v1::VolumeProjection::*Has)() const>
bool Projects(const v1::VolumeSource& volume) {
  return absl::c_any_of(volume.projected().sources(),
                        [](const v1::VolumeProjection& source) { return (source.*Has)(); });
}

constexpr IgnoredField<v1::PodSpec> kIgnoredInSpec[] = {
    {"runtimeClassName", [](const v1::PodSpec& spec) { return spec.has_runtime_class_name(); },
     "Pinnace has no RuntimeClasses, so a real node refuses the pod; remove it, and state the "
     "class's node selector, tolerations and overhead in the pod"},
    {"resourceClaims", [](const v1::PodSpec& spec) { return !spec.resource_claims().empty(); },
     "Pinnace allocates no devices, so a real node refuses the pod; request an extended "
     "resource, such as example.com/gpu, instead"},
    {"automountServiceAccountToken",
     [](const v1::PodSpec& spec) { return spec.automount_service_account_token(); },
     "Pinnace makes no tokens for service accounts, so none is mounted; give the pod its "
     "credentials in a Secret"},
    {"hostnameOverride", [](const v1::PodSpec& spec) { return spec.has_hostname_override(); },
     kDropped},
};

constexpr IgnoredField<v1::VolumeSource> kIgnoredInVolume[] = {
    {"ephemeral", [](const v1::VolumeSource& volume) { return volume.has_ephemeral(); },
     "Pinnace makes no claim for it, so a real node refuses the pod; use an emptyDir, or a claim "
     "of your own"},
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

  // Adds nothing for a field that a table has given better advice on.
  void Add(const UnsupportedSetting& setting) {
    const absl::string_view name = LastName(setting.path);
    if (absl::c_any_of(found_, [&](absl::string_view known) { return LastName(known) == name; })) {
      return;
    }
    warnings_.push_back(
        absl::StrCat(setting.path, ": ", setting.problem, ", or a real node will refuse the pod"));
  }

  std::vector<std::string> Take() { return std::move(warnings_); }

 private:
  static absl::string_view LastName(absl::string_view path) {
    return path.substr(path.rfind('.') + 1);
  }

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
  for (const UnsupportedSetting& setting : UnsupportedSettingsOf(*spec, root)) finder.Add(setting);
  return finder.Take();
}

}  // namespace pinnace::api_server
