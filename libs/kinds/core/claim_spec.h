#pragma once

#include "libs/object/field_errors.h"
#include "pinnace/v1/volume.pb.h"

// The spec of a PersistentVolumeClaim, which is also found in an ephemeral volume and in a
// StatefulSet's claim templates.
namespace pinnace {

// A claim names the source of its data twice: in `dataSource`, and in the later and more general
// `dataSourceRef`. This function drops what Kubernetes 1.34 does not keep: a reference to another
// namespace, and a lone `dataSource` that is neither a claim nor a snapshot. It then fills in
// either field from the other.
void NormalizeDataSources(v1::PersistentVolumeClaimSpec& spec);

void ValidateClaimSpec(const v1::PersistentVolumeClaimSpec& claim, const FieldPath& path,
                       FieldErrors& errors);

}  // namespace pinnace
