#pragma once

namespace pinnace {

// Where `kubectl apply` keeps the manifest that it last sent.
inline constexpr char kLastAppliedAnnotation[] = "kubectl.kubernetes.io/last-applied-configuration";

}  // namespace pinnace
