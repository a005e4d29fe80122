#pragma once

namespace pinnace {

// The annotation of a Deployment that names the revision to roll back to. 0 means the previous one.
inline constexpr char kRollbackToAnnotation[] = "deprecated.deployment.rollback.to";

}  // namespace pinnace
