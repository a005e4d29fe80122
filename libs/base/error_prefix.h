#pragma once

namespace pinnace {

// Begins the line on standard error with which a program says why it fails.
inline constexpr char kErrorPrefix[] = "error: ";

}  // namespace pinnace
