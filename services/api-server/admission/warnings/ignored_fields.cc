// A field is listed here if Kubernetes would run or place the pod differently for it, or if it is
// dropped. A field that only simulated nodes ignore is not listed, as that would be nearly every
// field of every manifest. docs/compatibility.md mirrors these tables.

#include <string>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/contracts/unsupported.h"
#include "libs/object/field_errors.h"
#include "services/api-server/admission/warnings/pod_spec_of.h"
#include "services/api-server/admission/warnings/warnings.h"

namespace pinnace::api_server {
namespace {

// A field of the message Part that Pinnace drops or does not act on.
template <typename Part>
struct IgnoredField {
  const char* name;
  bool (*is_set)(const Part& part);
  const char* advice;
};

constexpr char kDropped[] =
    "dropped, as its feature gate is off in Kubernetes 1.34; remove it, or do without its effect";

// Whether the volume has a projected source for which `Has` is true.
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

// Returns the last part of a field's path: "nfs" for "spec.volumes[0].nfs".
absl::string_view LastNameIn(absl::string_view path) { return path.substr(path.rfind('.') + 1); }

// Collects warnings, at most one for each row of the tables above.
class IgnoredFieldFinder {
 public:
  // Warns of each field of `table` that is set in `part`, which is at `path`.
  template <typename Part, size_t N>
  void Search(const IgnoredField<Part> (&table)[N], const Part& part, const FieldPath& path) {
    for (const IgnoredField<Part>& field : table) {
      if (!field.is_set(part) || absl::c_linear_search(found_, field.name)) continue;
      found_.push_back(field.name);
      warnings_.push_back(absl::StrCat(path.Child(field.name).ToString(), ": ", field.advice));
    }
  }

  // Warns of a setting that real nodes refuse, unless a table has given better advice on its field.
  void AddUnsupported(const UnsupportedSetting& setting) {
    const auto is_same_field = [&](absl::string_view found) {
      return LastNameIn(found) == LastNameIn(setting.path);
    };
    if (absl::c_any_of(found_, is_same_field)) return;
    warnings_.push_back(
        absl::StrCat(setting.path, ": ", setting.problem, ", or a real node will refuse the pod"));
  }

  std::vector<std::string> TakeWarnings() { return std::move(warnings_); }

 private:
  std::vector<absl::string_view> found_;  // The names of the rows that have been warned of.
  std::vector<std::string> warnings_;
};

}  // namespace

std::vector<std::string> WarnOfIgnoredFields(const Message& object) {
  const auto [spec, spec_path] = PodSpecOf(object);
  if (spec == nullptr) return {};
  const FieldPath path(spec_path);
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
  for (const UnsupportedSetting& setting : UnsupportedSettingsOf(*spec, spec_path)) {
    finder.AddUnsupported(setting);
  }
  return finder.TakeWarnings();
}

}  // namespace pinnace::api_server
