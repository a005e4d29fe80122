#include "libs/kinds/core/claim_sources.h"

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

}  // namespace

bool DataSourcesAgree(const v1::PersistentVolumeClaimSpec& spec) {
  const v1::TypedLocalObjectReference& source = spec.data_source();
  const v1::TypedObjectReference& reference = spec.data_source_ref();
  return source.has_api_group() == reference.has_api_group() &&
         source.api_group() == reference.api_group() && source.kind() == reference.kind() &&
         source.name() == reference.name() && reference.namespace_().empty();
}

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

}  // namespace pinnace
