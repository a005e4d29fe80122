#pragma once

#include "pinnace/v1/volume.pb.h"

// A claim names what it is filled from twice: in `dataSource`, and in the later and more general
// `dataSourceRef`.
namespace pinnace {

// Whether the two fields name the same object.
bool DataSourcesAgree(const v1::PersistentVolumeClaimSpec& spec);

// Drops what Kubernetes 1.34 does not keep: a reference to another namespace, and a lone
// `dataSource` that is neither a claim nor a snapshot. Then fills in either field from the other.
void NormalizeDataSources(v1::PersistentVolumeClaimSpec& spec);

}  // namespace pinnace
