#include <string>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/kinds/common/metadata_validation.h"
#include "libs/kinds/common/resource_rules.h"
#include "libs/kinds/core/claim_spec.h"
#include "libs/kinds/core/pod_validation.h"
#include "libs/object/names.h"

namespace pinnace {
namespace {

using Source = v1::VolumeSource;

// One of the fields of a VolumeSource, of which a volume must set exactly one.
struct SourceField {
  bool (Source::*is_set)() const;
  int number;
  absl::string_view name;  // Spelled as in Kubernetes' errors, typing mistakes included.
};

// The sources are in Kubernetes' order, which decides which of two sources is refused.
constexpr SourceField kSources[] = {
    {&Source::has_empty_dir, Source::kEmptyDirFieldNumber, "emptyDir"},
    {&Source::has_host_path, Source::kHostPathFieldNumber, "hostPath"},
    {&Source::has_git_repo, Source::kGitRepoFieldNumber, "gitRepo"},
    {&Source::has_gce_persistent_disk, Source::kGcePersistentDiskFieldNumber, "gcePersistentDisk"},
    {&Source::has_aws_elastic_block_store, Source::kAwsElasticBlockStoreFieldNumber,
     "awsElasticBlockStore"},
    {&Source::has_secret, Source::kSecretFieldNumber, "secret"},
    {&Source::has_nfs, Source::kNfsFieldNumber, "nfs"},
    {&Source::has_iscsi, Source::kIscsiFieldNumber, "iscsi"},
    {&Source::has_glusterfs, Source::kGlusterfsFieldNumber, "glusterfs"},
    {&Source::has_flocker, Source::kFlockerFieldNumber, "flocker"},
    {&Source::has_persistent_volume_claim, Source::kPersistentVolumeClaimFieldNumber,
     "persistentVolumeClaim"},
    {&Source::has_rbd, Source::kRbdFieldNumber, "rbd"},
    {&Source::has_cinder, Source::kCinderFieldNumber, "cinder"},
    {&Source::has_cephfs, Source::kCephfsFieldNumber, "cephFS"},
    {&Source::has_quobyte, Source::kQuobyteFieldNumber, "quobyte"},
    {&Source::has_downward_api, Source::kDownwardApiFieldNumber, "downwarAPI"},
    {&Source::has_fc, Source::kFcFieldNumber, "fc"},
    {&Source::has_flex_volume, Source::kFlexVolumeFieldNumber, "flexVolume"},
    {&Source::has_config_map, Source::kConfigMapFieldNumber, "configMap"},
    {&Source::has_azure_file, Source::kAzureFileFieldNumber, "azureFile"},
    {&Source::has_vsphere_volume, Source::kVsphereVolumeFieldNumber, "vsphereVolume"},
    {&Source::has_photon_persistent_disk, Source::kPhotonPersistentDiskFieldNumber,
     "photonPersistentDisk"},
    {&Source::has_portworx_volume, Source::kPortworxVolumeFieldNumber, "portworxVolume"},
    {&Source::has_azure_disk, Source::kAzureDiskFieldNumber, "azureDisk"},
    {&Source::has_storageos, Source::kStorageosFieldNumber, "storageos"},
    {&Source::has_projected, Source::kProjectedFieldNumber, "projected"},
    {&Source::has_scale_io, Source::kScaleIoFieldNumber, "scaleIO"},
    {&Source::has_csi, Source::kCsiFieldNumber, "csi"},
    {&Source::has_ephemeral, Source::kEphemeralFieldNumber, "ephemeral"},
};

absl::string_view CheckFilePath(absl::string_view path) {
  if (absl::StartsWith(path, "..")) return "a file's path may not start with '..'";
  return CheckDescendingPath(path);
}

void ValidateMode(int32_t mode, const FieldPath& path, FieldErrors& errors) {
  if (mode < 0 || mode > 0777) {
    errors.Invalid(path, mode, "must be from 0 to 0777 in octal, which is 511 in decimal");
  }
}

void ValidateItems(const Repeated<v1::KeyToPath>& items, const FieldPath& source,
                   FieldErrors& errors) {
  const FieldPath list_path = source.Child("items");
  for (int i = 0; i < items.size(); ++i) {
    ValidatePresent(items[i].key(), list_path.Index(i).Child("key"), errors);
    ValidateRequiredText(items[i].path(), CheckFilePath, list_path.Index(i).Child("path"), errors);
    ValidateMode(items[i].mode(), list_path.Index(i).Child("mode"), errors);
  }
}

// Validates the files of a downward API source. Like Kubernetes, it reports their errors under the
// source, without the item's index.
void ValidateItems(const Repeated<v1::DownwardAPIVolumeFile>& files, const FieldPath& source,
                   FieldErrors& errors) {
  for (const v1::DownwardAPIVolumeFile& file : files) {
    ValidateRequiredText(file.path(), CheckFilePath, source.Child("path"), errors);
    ValidateMode(file.mode(), source.Child("mode"), errors);
    if (file.has_field_ref()) {
      ValidateFieldReference(file.field_ref(), ShownIn::kFile, source.Child("fieldRef"), errors);
      if (file.has_resource_field_ref()) {
        errors.Invalid(source, file.path(),
                       "a file has a fieldRef or a resourceFieldRef, not both");
      }
    } else if (file.has_resource_field_ref()) {
      ValidateResourceReference(file.resource_field_ref(), ShownIn::kFile,
                                source.Child("resourceFieldRef"), errors);
    } else {
      errors.Required(source, "each file needs a fieldRef or a resourceFieldRef");
    }
  }
}

template <typename Files>
void ValidateFiles(const Files& source, const FieldPath& path, FieldErrors& errors) {
  ValidateMode(source.default_mode(), path.Child("defaultMode"), errors);
  ValidateItems(source.items(), path, errors);
}

void ValidateToken(const v1::ServiceAccountTokenProjection& token, const FieldPath& path,
                   const FieldPath& projected, FieldErrors& errors) {
  constexpr int64_t kMinSeconds = 600;
  constexpr int64_t kMaxSeconds = int64_t{1} << 32;
  ValidateRange(token.expiration_seconds(), kMinSeconds, kMaxSeconds,
                path.Child("expirationSeconds"), errors);
  ValidateRequiredText(token.path(), CheckFilePath, projected.Child("path"), errors);
}

void ValidateProjected(const v1::ProjectedVolumeSource& projected, const FieldPath& path,
                       FieldErrors& errors) {
  ValidateMode(projected.default_mode(), path.Child("defaultMode"), errors);
  NameSet files;
  const auto validate_items = [&](const auto& source, const FieldPath& source_path) {
    ValidateItems(source.items(), source_path, errors);
    for (const auto& item : source.items()) {
      if (item.path().empty()) continue;
      if (files.insert(item.path()).second) continue;
      errors.Invalid(path, item.path(), "two files have this path");
    }
  };
  const auto validate_named = [&](const auto& source, const FieldPath& source_path) {
    ValidatePresent(source.local_object_reference().name(), source_path.Child("name"), errors);
    validate_items(source, source_path);
  };
  const FieldPath sources = path.Child("sources");
  for (int i = 0; i < projected.sources_size(); ++i) {
    const v1::VolumeProjection& source = projected.sources(i);
    const FieldPath source_path = sources.Index(i);
    if (source.has_secret()) validate_named(source.secret(), source_path.Child("secret"));
    if (source.has_config_map()) {
      validate_named(source.config_map(), source_path.Child("configMap"));
    }
    if (source.has_downward_api()) {
      validate_items(source.downward_api(), source_path.Child("downwardAPI"));
    }
    if (source.has_service_account_token()) {
      ValidateToken(source.service_account_token(), source_path.Child("serviceAccountToken"), path,
                    errors);
    }
    const bool is_set[] = {source.has_secret(), source.has_config_map(), source.has_downward_api(),
                           source.has_service_account_token()};
    if (absl::c_count(is_set, true) > 1) {
      errors.Forbidden(source_path, "an entry has one source; give each its own entry");
    }
  }
}

void ValidateEphemeral(const v1::EphemeralVolumeSource& source, const FieldPath& path,
                       FieldErrors& errors) {
  const FieldPath claim = path.Child("volumeClaimTemplate");
  if (!source.has_volume_claim_template()) {
    errors.Required(claim);
    return;
  }
  const FieldPath metadata = claim.Child("metadata");
  const v1::ObjectMeta& given = source.volume_claim_template().metadata();
  ValidateLabels(given.labels(), metadata.Child("labels"), errors);
  ValidateAnnotations(given.annotations(), metadata.Child("annotations"), errors);
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  v1::ObjectMeta::GetReflection()->ListFields(given, &fields);
  for (const google::protobuf::FieldDescriptor* field : fields) {
    if (IsOneOf(field->json_name(), {"labels", "annotations"})) continue;
    errors.Forbidden(metadata.Child(field->json_name()),
                     "a claim's template has only labels and annotations");
  }
  ValidateClaimSpec(source.volume_claim_template().spec(), claim.Child("spec"), errors);
}

void ValidateEmptyDir(const v1::EmptyDirVolumeSource& source, const FieldPath& path,
                      FieldErrors& errors) {
  if (!source.has_size_limit()) return;
  const auto limit = ValidateQuantity(source.size_limit(), path.Child("sizeLimit"), errors);
  if (limit && limit->sign() < 0) errors.Forbidden(path.Child("sizeLimit"), "must not be negative");
}

void ValidateHostPath(const v1::HostPathVolumeSource& source, const FieldPath& path,
                      FieldErrors& errors) {
  if (!ValidatePresent(source.path(), path.Child("path"), errors)) return;
  ValidateText(source.path(), CheckNoBacksteps, path.Child("path"), errors);
  ValidateChoice(source.type(),
                 {"", "BlockDevice", "CharDevice", "Directory", "DirectoryOrCreate", "File",
                  "FileOrCreate", "Socket"},
                 path.Child("type"), errors);
}

void ValidateSource(const Source& source, const SourceField& field, const FieldPath& volume,
                    FieldErrors& errors) {
  const FieldPath path = volume.Child(field.name);
  switch (field.number) {
    case Source::kEmptyDirFieldNumber:
      ValidateEmptyDir(source.empty_dir(), path, errors);
      break;
    case Source::kHostPathFieldNumber:
      ValidateHostPath(source.host_path(), path, errors);
      break;
    case Source::kSecretFieldNumber:
      ValidatePresent(source.secret().secret_name(), path.Child("secretName"), errors);
      ValidateFiles(source.secret(), path, errors);
      break;
    case Source::kConfigMapFieldNumber:
      ValidatePresent(source.config_map().local_object_reference().name(), path.Child("name"),
                      errors);
      ValidateFiles(source.config_map(), path, errors);
      break;
    case Source::kDownwardApiFieldNumber:
      ValidateFiles(source.downward_api(), volume.Child("downwardAPI"), errors);
      break;
    case Source::kProjectedFieldNumber:
      ValidateProjected(source.projected(), path, errors);
      break;
    case Source::kPersistentVolumeClaimFieldNumber:
      ValidatePresent(source.persistent_volume_claim().claim_name(), path.Child("claimName"),
                      errors);
      break;
    case Source::kEphemeralFieldNumber:
      ValidateEphemeral(source.ephemeral(), path, errors);
      break;
    default:
      ValidateVolumeDriver(source, field.number, volume, errors);
      break;
  }
}

void ValidateExactlyOneSource(const Source& source, const FieldPath& path, FieldErrors& errors) {
  const SourceField* first = nullptr;
  for (const SourceField& field : kSources) {
    if (!(source.*field.is_set)()) continue;
    if (first == nullptr) {
      first = &field;
      ValidateSource(source, field, path, errors);
    } else {
      errors.Forbidden(path.Child(field.name),
                       absl::StrCat("a volume has one source, and ", first->name, " is set too"));
    }
  }
  if (first == nullptr) errors.Required(path, "give a source, such as emptyDir");
}

}  // namespace

VolumeTable ValidateVolumes(const Repeated<v1::Volume>& volumes, const FieldPath& path,
                            FieldErrors& errors) {
  VolumeTable valid;
  for (int i = 0; i < volumes.size(); ++i) {
    const v1::Volume& volume = volumes[i];
    const FieldPath volume_path = path.Index(i);
    const size_t errors_before = errors.list().size();
    ValidateExactlyOneSource(volume.volume_source(), volume_path, errors);
    ValidateRequiredText(volume.name(), CheckDnsLabel, volume_path.Child("name"), errors);
    if (valid.contains(volume.name())) errors.Duplicate(volume_path.Child("name"), volume.name());
    if (errors.list().size() == errors_before) valid[volume.name()] = &volume.volume_source();
  }
  return valid;
}

}  // namespace pinnace
