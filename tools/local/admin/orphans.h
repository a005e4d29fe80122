#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "pinnace/v1/agent.pb.h"
#include "tools/local/connection.h"

// An orphan is a folder that a real node keeps for a claim or a pod which the cluster lacks.
namespace pinnace::local {

struct OrphanFilter {
  std::string node;  // Empty for every real node.
  std::string ns;    // Empty for every namespace.
};

struct NodeOrphan {
  std::string node;
  v1::Orphan orphan;
};

struct OrphanSurvey {
  std::vector<NodeOrphan> found;
  std::vector<std::string> errors;  // A line for each node that could not be asked.
};

// Asks the nodes for their orphans, one node after another.
absl::StatusOr<OrphanSurvey> SurveyOrphans(Connection& cluster, const OrphanFilter& filter);

// Erases the folder for good.
absl::Status RemoveOrphan(Connection& cluster, const std::string& node, const std::string& uid);

}  // namespace pinnace::local
