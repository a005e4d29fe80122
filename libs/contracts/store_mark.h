#pragma once

#include <filesystem>
#include <string>

#include <absl/status/statusor.h>

#include "libs/object/object.h"

// What an api-server remembers of its store, so that it can tell when the store has been lost or
// has gone back in time. These files are in its credentials folder, apart from the store itself.
//
//   sqlite.mark, etcd.mark   the cluster and the highest revision that it has seen in such a store
//   accept-store             the user's consent to go on with what is left of a refused store
//   start-afresh             the user's consent to replace a refused store with an empty one
namespace pinnace {

inline constexpr char kSqliteMarkFile[] = "sqlite.mark";
inline constexpr char kEtcdMarkFile[] = "etcd.mark";
inline constexpr char kAcceptStoreFile[] = "accept-store";
inline constexpr char kStartAfreshFile[] = "start-afresh";

// How far the revision jumps when a cluster's history breaks, as at a restore. The history that is
// given up went on for an unknown time, and none of its revisions may be given out again.
inline constexpr Revision kRevisionJump = 1'000'000'000;

struct StoreMark {
  Revision revision = 0;   // 0 if the store is not known to have existed.
  std::string cluster_id;  // The cluster's id at that revision, or empty if it is not known.
  bool damaged = false;    // The file exists but cannot be read, as a power cut may leave it.
};

// Reads a mark. A missing file gives revision 0. A damaged file gives revision 1, which says only
// that the store has held a cluster. Fails only if a newer Pinnace wrote the file.
absl::StatusOr<StoreMark> ReadStoreMark(const std::filesystem::path& file);

// Returns the warning to log for a mark that is damaged.
std::string DamagedMarkWarning(const std::filesystem::path& file);

// Overwrites the mark in place, which needs no free space, and does not wait for the disk. The
// mark's revision must be durable already: a power cut then leaves the mark behind the store, never
// ahead of it.
absl::Status WriteStoreMark(const std::filesystem::path& file, const StoreMark& mark);

}  // namespace pinnace
