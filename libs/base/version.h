#pragma once

namespace pinnace {

inline constexpr char kVersion[] = "0.1.0";

// The release whose behaviour Pinnace follows.
inline constexpr char kKubernetesVersion[] = "v1.34.3";

}  // namespace pinnace
