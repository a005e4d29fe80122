#pragma once

#include <filesystem>
#include <optional>

#include <absl/status/statusor.h>

#include "libs/api/object.h"

// What an api-server remembers of its store, so that it can tell when the store has been lost or
// has gone back in time. These files are in its credentials folder, apart from the store itself.
//
//   sqlite.mark, etcd.mark   the highest revision that it has known that kind of store to hold
//   accept-store             the user's consent to go on with what is left of a refused store
//   start-afresh             the user's consent to replace a refused store with an empty one
namespace pinnace {

inline constexpr char kSqliteMarkFile[] = "sqlite.mark";
inline constexpr char kEtcdMarkFile[] = "etcd.mark";
inline constexpr char kAcceptStoreFile[] = "accept-store";
inline constexpr char kStartAfreshFile[] = "start-afresh";

// How far the revision jumps when a cluster's history breaks, as at a restore. The history that is
// given up went on for an unknown time, and none of its revisions may be given out again.
inline constexpr Revision kRevisionLeap = 1'000'000'000;

// Nothing if the file is missing or unreadable, as a power cut may leave it. Fails only if a newer
// Pinnace wrote it.
absl::StatusOr<std::optional<Revision>> ReadStoreMark(const std::filesystem::path& file);

// Overwrites the mark in place, which needs no free space, and does not wait for the disk. Give it
// only a revision that is durable: a power cut then leaves the mark behind the store, never ahead.
absl::Status WriteStoreMark(const std::filesystem::path& file, Revision revision);

}  // namespace pinnace
