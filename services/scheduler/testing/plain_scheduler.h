#pragma once

#include <map>
#include <string>
#include <vector>

#include "libs/object/object.h"
#include "pinnace/v1/node.pb.h"
#include "pinnace/v1/pod.pb.h"
#include "services/scheduler/decision.h"

// The default profile written the obvious way, one node and one pod at a time, with no index and no
// memory. It is the oracle for the real scheduler.
namespace pinnace::scheduler {

class PlainCluster {
 public:
  struct Node {
    v1::Node node;
    std::vector<v1::Pod> pods;  // The pods that are bound to the node and have not ended.
  };

  explicit PlainCluster(const std::vector<ObjectPtr>& objects);

  // Returns a verdict for every node, in order of name.
  std::vector<NodeVerdict> Judge(const v1::Pod& pod) const;

  std::vector<Node> nodes;
  std::map<std::string, ObjectPtr> namespaces;
  std::vector<ObjectPtr> owners;  // The workloads and the Services.
};

// Returns one line for each node, so that a failed comparison shows as a diff.
std::string Describe(const std::vector<NodeVerdict>& verdicts);

}  // namespace pinnace::scheduler
