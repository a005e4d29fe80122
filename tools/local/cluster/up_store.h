#pragma once

#include <cstdint>
#include <map>
#include <string>

#include <absl/status/statusor.h>

#include "libs/object/object.h"
#include "tools/local/cluster/cluster_folder.h"
#include "tools/local/connection.h"
#include "tools/local/feedback.h"

// What `pinnace up` does about the store. The api-server judges it: see
// libs/contracts/store_mark.h.
namespace pinnace::local {

// Whether data/ holds a database that Pinnace wrote, as when one was copied to a new folder.
bool HasOwnDatabase(const ClusterFolder& folder);

// The highest revision that any of the cluster's api-servers has marked.
Revision HighestMark(const ClusterFolder& folder, const Settings& settings);

// Unless an api-server is running, gives each one the highest mark. A folder that has had a store
// and has no mark, as one of release 0.1.0, gets a mark that says so.
absl::Status ShareMarks(const ClusterFolder& folder, const Settings& settings,
                        const Feedback& feedback);

// Gives each api-server the file `consent`, kStartAfreshFile or kAcceptStoreFile. It is taken back
// when the handle is dropped.
absl::StatusOr<Handle> GiveConsent(const ClusterFolder& folder, const Settings& settings,
                                   const std::string& consent);

// If the disk is so full that no process could start, frees a little of the database's reserve.
// Only a running cluster can delete objects to make room.
void MakeRoomToStart(const ClusterFolder& folder);

// Fails if the api-server takes only deletions, as its disk is full.
absl::Status CheckStoreHasRoom(Connection& connection);

// `failure`, after a first line that names the disk, if the folder's disk is full.
absl::Status BlameFullDisk(const ClusterFolder& folder, const absl::Status& failure);

// Finds in the api-servers' logs why one has ended since this object was made.
class RefusalFinder {
 public:
  RefusalFinder(ClusterFolder folder, const Settings& settings);

  // An error whose first line is the cause, or OK if none has ended with one.
  absl::Status Find() const;

 private:
  const ClusterFolder folder_;
  std::map<std::string, uintmax_t> log_sizes_;  // By process, as this object was made.
};

}  // namespace pinnace::local
