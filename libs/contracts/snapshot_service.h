#pragma once

#include <cstddef>

// The gRPC service with which the command line saves and restores an api-server's state.
namespace pinnace {

inline constexpr char kSnapshotsService[] = "pinnace.v1.Snapshots";
inline constexpr char kSaveSnapshotMethod[] = "/pinnace.v1.Snapshots/Save";
inline constexpr char kRestoreSnapshotMethod[] = "/pinnace.v1.Snapshots/Restore";

// A snapshot travels in parts of this size.
inline constexpr size_t kSnapshotPartBytes = size_t{1000} * 1000;
inline constexpr size_t kMaxSnapshotBytes = size_t{1} << 30;

}  // namespace pinnace
