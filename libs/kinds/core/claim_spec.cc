#include "libs/kinds/core/claim_spec.h"

#include <string>

#include <absl/algorithm/container.h>

#include "libs/kinds/common/metadata_validation.h"
#include "libs/kinds/common/resource_rules.h"
#include "libs/object/names.h"

namespace pinnace {
namespace {

bool IsClaimOrSnapshot(const v1::TypedLocalObjectReference& source) {
  if (source.api_group().empty()) return source.kind() == "PersistentVolumeClaim";
  return source.api_group() == "snapshot.storage.k8s.io" && source.kind() == "VolumeSnapshot";
}

template <typename From, typename To>
void CopyReference(const From& from, To& to) {
  if (from.has_api_group()) to.set_api_group(from.api_group());
  to.set_kind(from.kind());
  to.set_name(from.name());
}

// Whether dataSource and dataSourceRef name the same object.
bool DataSourcesAgree(const v1::PersistentVolumeClaimSpec& spec) {
  const v1::TypedLocalObjectReference& source = spec.data_source();
  const v1::TypedObjectReference& reference = spec.data_source_ref();
  return source.has_api_group() == reference.has_api_group() &&
         source.api_group() == reference.api_group() && source.kind() == reference.kind() &&
         source.name() == reference.name() && reference.namespace_().empty();
}

template <typename Reference>
void ValidateDataSource(const Reference& source, const FieldPath& path, FieldErrors& errors) {
  ValidatePresent(source.name(), path.Child("name"), errors);
  ValidatePresent(source.kind(), path.Child("kind"), errors);
  if (!source.api_group().empty()) {
    ValidateText(source.api_group(), CheckDnsSubdomain, path.Child("apiGroup"), errors);
  } else if (source.kind() != "PersistentVolumeClaim") {
    errors.Invalid(path, source.kind(),
                   "a kind other than PersistentVolumeClaim needs an apiGroup");
  }
}

void ValidateClaimSize(const v1::VolumeResourceRequirements& resources, const FieldPath& path,
                       FieldErrors& errors) {
  ValidateQuantities(resources.limits(), path.Child("limits"), errors);
  ValidateQuantities(resources.requests(), path.Child("requests"), errors);
  const auto storage = resources.requests().find("storage");
  if (storage == resources.requests().end()) {
    errors.Required(path.Key("storage"), "give the size in requests.storage");
  } else if (Quantity::ParseOrZero(storage->second.value()).sign() <= 0) {
    errors.Invalid(path.Key("storage"), storage->second.value(), "must be more than zero");
  }
}

}  // namespace

void NormalizeDataSources(v1::PersistentVolumeClaimSpec& spec) {
  if (!spec.data_source_ref().namespace_().empty()) spec.clear_data_source_ref();
  if (spec.has_data_source_ref()) {
    if (!spec.has_data_source()) CopyReference(spec.data_source_ref(), *spec.mutable_data_source());
  } else if (IsClaimOrSnapshot(spec.data_source())) {
    CopyReference(spec.data_source(), *spec.mutable_data_source_ref());
  } else {
    spec.clear_data_source();
  }
}

void ValidateClaimSpec(const v1::PersistentVolumeClaimSpec& claim, const FieldPath& path,
                       FieldErrors& errors) {
  const FieldPath modes = path.Child("accessModes");
  if (claim.access_modes().empty()) errors.Required(modes, "give one, such as ReadWriteOnce");
  for (const std::string& mode : claim.access_modes()) {
    ValidateChoice(mode, {"ReadOnlyMany", "ReadWriteMany", "ReadWriteOnce", "ReadWriteOncePod"},
                   modes, errors);
  }
  const auto once_pod_modes = absl::c_count(claim.access_modes(), "ReadWriteOncePod");
  if (once_pod_modes > 0 && once_pod_modes < claim.access_modes_size()) {
    errors.Forbidden(modes, "ReadWriteOncePod must be the only mode");
  }
  ValidateLabelSelector(claim.selector(), path.Child("selector"), errors);
  ValidateClaimSize(claim.resources(), path.Child("resources"), errors);
  if (!claim.storage_class_name().empty()) {
    ValidateText(claim.storage_class_name(), CheckDnsSubdomain, path.Child("storageClassName"),
                 errors);
  }
  if (!claim.volume_attributes_class_name().empty()) {
    ValidateText(claim.volume_attributes_class_name(), CheckDnsSubdomain,
                 path.Child("volumeAttributesClassName"), errors);
  }
  ValidateChoice(claim.volume_mode(), {"Block", "Filesystem"}, path.Child("volumeMode"), errors);
  if (claim.has_data_source()) {
    ValidateDataSource(claim.data_source(), path.Child("dataSource"), errors);
  }
  if (claim.has_data_source_ref()) {
    ValidateDataSource(claim.data_source_ref(), path.Child("dataSourceRef"), errors);
  }
  if (claim.has_data_source() && claim.has_data_source_ref() && !DataSourcesAgree(claim)) {
    errors.Invalid(path, "dataSource and dataSourceRef name different objects; give only one");
  }
}

}  // namespace pinnace
