#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "libs/object/object.h"
#include "tools/local/cluster/cluster_folder.h"
#include "tools/local/feedback.h"

// How `pinnace up` prepares the marks and consents by which an api-server judges its store. A mark
// is a file that records the highest revision seen in the store, and a consent is a file that
// overrules a refusal of the store: see libs/contracts/store_mark.h.
namespace pinnace::local {

// Returns the highest revision that any of the cluster's api-servers has marked.
Revision HighestMark(const ClusterFolder& folder, const Settings& settings);

// Unless an api-server is running, gives each api-server the highest mark. A folder that has had a
// store but has no mark, such as a folder of release 0.1.0, gets a mark that says so.
absl::Status ShareMarks(const ClusterFolder& folder, const Settings& settings,
                        const Feedback& feedback);

// Gives each api-server the file `consent`, which is kStartAfreshFile or kAcceptStoreFile. Dropping
// the handle deletes those files.
absl::StatusOr<Handle> GiveConsent(const ClusterFolder& folder, const Settings& settings,
                                   const std::string& consent);

}  // namespace pinnace::local
