#include <string>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include "libs/kinds/core/pod_validation.h"
#include "libs/object/names.h"

namespace pinnace {
namespace {

using Source = v1::VolumeSource;

constexpr int kMaxPartition = 255;
constexpr int kMaxLun = 255;
constexpr size_t kMaxCsiDriverBytes = 63;

absl::string_view CheckAbsolutePath(absl::string_view path) {
  return absl::StartsWith(path, "/") ? "" : "must start with '/'";
}

absl::string_view CheckIscsiName(absl::string_view name) {
  if (absl::StartsWith(name, "iqn.") && absl::StrContains(name, ':')) return {};
  // After its prefix, an eui name has 16 characters and a naa name has 32.
  if (absl::StartsWith(name, "eui.") && name.size() == 4 + 16) return {};
  if (absl::StartsWith(name, "naa.") && name.size() == 4 + 32) return {};
  return "must be an iqn, eui or naa name, such as iqn.2001-04.com.example:disk";
}

void ValidateDriver(const v1::GitRepoVolumeSource& git, const FieldPath& path,
                    FieldErrors& errors) {
  ValidatePresent(git.repository(), path.Child("repository"), errors);
  ValidateText(git.directory(), CheckDescendingPath, path.Child("directory"), errors);
}

void ValidateDriver(const v1::GCEPersistentDiskVolumeSource& disk, const FieldPath& path,
                    FieldErrors& errors) {
  ValidatePresent(disk.pd_name(), path.Child("pdName"), errors);
  ValidateRange(disk.partition(), 0, kMaxPartition, path.Child("partition"), errors);
}

void ValidateDriver(const v1::AWSElasticBlockStoreVolumeSource& disk, const FieldPath& path,
                    FieldErrors& errors) {
  ValidatePresent(disk.volume_id(), path.Child("volumeID"), errors);
  ValidateRange(disk.partition(), 0, kMaxPartition, path.Child("partition"), errors);
}

void ValidateDriver(const v1::NFSVolumeSource& nfs, const FieldPath& path, FieldErrors& errors) {
  ValidatePresent(nfs.server(), path.Child("server"), errors);
  ValidateRequiredText(nfs.path(), CheckAbsolutePath, path.Child("path"), errors);
}

void ValidateDriver(const v1::ISCSIVolumeSource& iscsi, const FieldPath& path,
                    FieldErrors& errors) {
  ValidatePresent(iscsi.target_portal(), path.Child("targetPortal"), errors);
  ValidateRequiredText(iscsi.iqn(), CheckIscsiName, path.Child("iqn"), errors);
  ValidateRange(iscsi.lun(), 0, kMaxLun, path.Child("lun"), errors);
  if ((iscsi.chap_auth_discovery() || iscsi.chap_auth_session()) && !iscsi.has_secret_ref()) {
    errors.Required(path.Child("secretRef"), "CHAP needs a secret");
  }
  if (iscsi.has_initiator_name()) {
    ValidateText(iscsi.initiator_name(), CheckIscsiName, path.Child("initiatorname"), errors);
  }
}

void ValidateDriver(const v1::GlusterfsVolumeSource& gluster, const FieldPath& path,
                    FieldErrors& errors) {
  ValidatePresent(gluster.endpoints(), path.Child("endpoints"), errors);
  ValidatePresent(gluster.path(), path.Child("path"), errors);
}

void ValidateDriver(const v1::FlockerVolumeSource& flocker, const FieldPath& path,
                    FieldErrors& errors) {
  const std::string& name = flocker.dataset_name();
  if (name.empty() && flocker.dataset_uuid().empty()) {
    errors.Required(path, "give a datasetName or a datasetUUID");
  } else if (!name.empty() && !flocker.dataset_uuid().empty()) {
    errors.Invalid(path, "give a datasetName or a datasetUUID, not both");
  }
  if (absl::StrContains(name, '/')) {
    errors.Invalid(path.Child("datasetName"), name, "may not hold '/'");
  }
}

void ValidateDriver(const v1::RBDVolumeSource& rbd, const FieldPath& path, FieldErrors& errors) {
  if (rbd.monitors().empty()) errors.Required(path.Child("monitors"));
  ValidatePresent(rbd.image(), path.Child("image"), errors);
}

void ValidateDriver(const v1::CinderVolumeSource& cinder, const FieldPath& path,
                    FieldErrors& errors) {
  ValidatePresent(cinder.volume_id(), path.Child("volumeID"), errors);
  if (cinder.has_secret_ref()) {
    ValidatePresent(cinder.secret_ref().name(), path.Child("secretRef").Child("name"), errors);
  }
}

void ValidateDriver(const v1::QuobyteVolumeSource& quobyte, const FieldPath& path,
                    FieldErrors& errors) {
  ValidatePresent(quobyte.volume(), path.Child("volume"), errors);
  if (!ValidatePresent(quobyte.registry(), path.Child("registry"), errors)) return;
  if (quobyte.tenant().size() > 64) {
    errors.Required(path.Child("tenant"), "a UUID of at most 64 characters");
  }
  for (absl::string_view address : absl::StrSplit(quobyte.registry(), ',')) {
    if (absl::StrContains(address, ':')) continue;
    errors.Invalid(path.Child("registry"), address,
                   "must be HOST:PORT, with commas between several");
  }
}

void ValidateDriver(const v1::FCVolumeSource& fc, const FieldPath& path, FieldErrors& errors) {
  if (fc.target_wwns().empty()) {
    if (fc.wwids().empty()) errors.Required(path.Child("targetWWNs"), "give targetWWNs or wwids");
    return;
  }
  if (!fc.wwids().empty()) {
    errors.Invalid(path.Child("targetWWNs"), "give these or wwids, not both");
  }
  if (!fc.has_lun()) errors.Required(path.Child("lun"), "targetWWNs need it");
  ValidateRange(fc.lun(), 0, kMaxLun, path.Child("lun"), errors);
}

void ValidateDriver(const v1::FlexVolumeSource& flex, const FieldPath& path, FieldErrors& errors) {
  ValidatePresent(flex.driver(), path.Child("driver"), errors);
  for (const auto* option : SortedEntries(flex.options())) {
    const std::string& key = option->first;
    const std::string domain = "." + absl::AsciiStrToLower(key.substr(0, key.find('/')));
    if (absl::EndsWith(domain, ".kubernetes.io") || absl::EndsWith(domain, ".k8s.io")) {
      errors.Invalid(path.Child("options").Key(key), key, "this domain is reserved");
    }
  }
}

void ValidateDriver(const v1::AzureFileVolumeSource& file, const FieldPath& path,
                    FieldErrors& errors) {
  ValidatePresent(file.secret_name(), path.Child("secretName"), errors);
  ValidatePresent(file.share_name(), path.Child("shareName"), errors);
}

void ValidateDriver(const v1::AzureDiskVolumeSource& disk, const FieldPath& path,
                    FieldErrors& errors) {
  ValidatePresent(disk.disk_name(), path.Child("diskName"), errors);
  ValidateChoice(disk.caching_mode(), {"None", "ReadOnly", "ReadWrite"}, path.Child("cachingMode"),
                 errors);
  ValidateChoice(disk.kind(), {"Dedicated", "Managed", "Shared"}, path.Child("kind"), errors);
  const absl::string_view uri_prefix = disk.kind() == "Managed" ? "/subscriptions/" : "https://";
  if (ValidatePresent(disk.disk_uri(), path.Child("diskURI"), errors) &&
      !absl::StartsWith(disk.disk_uri(), uri_prefix)) {
    errors.NotSupported(path.Child("diskURI"), disk.disk_uri(), {uri_prefix});
  }
}

void ValidateDriver(const v1::StorageOSVolumeSource& volume, const FieldPath& path,
                    FieldErrors& errors) {
  ValidateRequiredText(volume.volume_name(), CheckDnsLabel, path.Child("volumeName"), errors);
  if (!volume.volume_namespace().empty()) {
    ValidateText(volume.volume_namespace(), CheckDnsLabel, path.Child("volumeNamespace"), errors);
  }
  if (volume.has_secret_ref()) {
    ValidatePresent(volume.secret_ref().name(), path.Child("secretRef").Child("name"), errors);
  }
}

void ValidateDriver(const v1::ScaleIOVolumeSource& volume, const FieldPath& path,
                    FieldErrors& errors) {
  ValidatePresent(volume.gateway(), path.Child("gateway"), errors);
  ValidatePresent(volume.system(), path.Child("system"), errors);
  ValidatePresent(volume.volume_name(), path.Child("volumeName"), errors);
}

void ValidateDriver(const v1::CSIVolumeSource& csi, const FieldPath& path, FieldErrors& errors) {
  if (csi.driver().size() > kMaxCsiDriverBytes) {
    errors.TooLong(path.Child("driver"), kMaxCsiDriverBytes);
  }
  ValidateRequiredText(absl::AsciiStrToLower(csi.driver()), CheckDnsSubdomain, path.Child("driver"),
                       errors);
  const std::string& secret = csi.node_publish_secret_ref().name();
  if (csi.has_node_publish_secret_ref() &&
      ValidatePresent(secret, path.Child("nodePublishSecretRef").Child("name"), errors)) {
    ValidateText(secret, CheckDnsSubdomain, path.Child("name"), errors);
  }
}

}  // namespace

void ValidateVolumeDriver(const Source& source, int field_number, const FieldPath& path,
                          FieldErrors& errors) {
  const auto require = [&](absl::string_view value, absl::string_view driver,
                           absl::string_view field) {
    ValidatePresent(value, path.Child(driver).Child(field), errors);
  };
  switch (field_number) {
    case Source::kGitRepoFieldNumber:
      ValidateDriver(source.git_repo(), path.Child("gitRepo"), errors);
      break;
    case Source::kGcePersistentDiskFieldNumber:
      ValidateDriver(source.gce_persistent_disk(), path.Child("persistentDisk"), errors);
      break;
    case Source::kAwsElasticBlockStoreFieldNumber:
      ValidateDriver(source.aws_elastic_block_store(), path.Child("awsElasticBlockStore"), errors);
      break;
    case Source::kNfsFieldNumber:
      ValidateDriver(source.nfs(), path.Child("nfs"), errors);
      break;
    case Source::kIscsiFieldNumber:
      ValidateDriver(source.iscsi(), path.Child("iscsi"), errors);
      break;
    case Source::kGlusterfsFieldNumber:
      ValidateDriver(source.glusterfs(), path.Child("glusterfs"), errors);
      break;
    case Source::kFlockerFieldNumber:
      ValidateDriver(source.flocker(), path.Child("flocker"), errors);
      break;
    case Source::kRbdFieldNumber:
      ValidateDriver(source.rbd(), path.Child("rbd"), errors);
      break;
    case Source::kCinderFieldNumber:
      ValidateDriver(source.cinder(), path.Child("cinder"), errors);
      break;
    case Source::kQuobyteFieldNumber:
      ValidateDriver(source.quobyte(), path.Child("quobyte"), errors);
      break;
    case Source::kFcFieldNumber:
      ValidateDriver(source.fc(), path.Child("fc"), errors);
      break;
    case Source::kFlexVolumeFieldNumber:
      ValidateDriver(source.flex_volume(), path.Child("flexVolume"), errors);
      break;
    case Source::kAzureFileFieldNumber:
      ValidateDriver(source.azure_file(), path.Child("azureFile"), errors);
      break;
    case Source::kAzureDiskFieldNumber:
      ValidateDriver(source.azure_disk(), path.Child("azureDisk"), errors);
      break;
    case Source::kStorageosFieldNumber:
      ValidateDriver(source.storageos(), path.Child("storageos"), errors);
      break;
    case Source::kScaleIoFieldNumber:
      ValidateDriver(source.scale_io(), path.Child("scaleIO"), errors);
      break;
    case Source::kCsiFieldNumber:
      ValidateDriver(source.csi(), path.Child("csi"), errors);
      break;
    case Source::kVsphereVolumeFieldNumber:
      require(source.vsphere_volume().volume_path(), "vsphereVolume", "volumePath");
      break;
    case Source::kPhotonPersistentDiskFieldNumber:
      require(source.photon_persistent_disk().pd_id(), "photonPersistentDisk", "pdID");
      break;
    case Source::kPortworxVolumeFieldNumber:
      require(source.portworx_volume().volume_id(), "portworxVolume", "volumeID");
      break;
    case Source::kCephfsFieldNumber:
      if (source.cephfs().monitors().empty()) {
        errors.Required(path.Child("cephfs").Child("monitors"));
      }
      break;
    default:
      break;
  }
}

}  // namespace pinnace
