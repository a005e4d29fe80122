#pragma once

#include "pinnace/v1/claim.pb.h"

namespace pinnace {

// Fills in the defaults of a claim, or of a StatefulSet's claim template.
void DefaultPersistentVolumeClaim(v1::PersistentVolumeClaim& claim);

}  // namespace pinnace
