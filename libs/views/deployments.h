#pragma once

namespace pinnace {

// On a Deployment: the revision that its controller is to restore, or 0 for the one before.
inline constexpr char kRollbackToAnnotation[] = "deprecated.deployment.rollback.to";

}  // namespace pinnace
