#pragma once

#include <functional>
#include <string>
#include <vector>

#include "pinnace/v1/node.pb.h"
#include "pinnace/v1/pod.pb.h"
#include "services/scheduler/decision.h"

// Why a rule rejects a node, in plain words, and what could be done about it. The rules decide;
// examiners are asked only about nodes that their rule has rejected.
namespace pinnace::scheduler {

// One pod, against the cluster as it is without that pod.
struct Case {
  ClusterIndex& index;
  const Profile& profile;
  const v1::Pod& pod;
  Candidate candidate;

  const NodeTable& nodes() const { return index.nodes(); }
};

// Something that a user could do. It is only a guess until the rules have been run again.
struct Change {
  std::string words;
  std::function<void(v1::PodSpec&)> edit_pod;
  std::function<void(v1::Node&)> edit_node;  // For the node that was examined.
  std::vector<const IndexedPod*> remove;
};

struct Cause {
  std::string summary;  // The same for each node that has this trouble.
  std::string detail;
  std::vector<Change> fixes;  // Any one might do. The least drastic comes first.
  double distance = 0;  // Among nodes with this trouble, the lowest is the nearest to fitting.
};

using Examiner = std::function<std::vector<Cause>(NodeId)>;
using ExaminerMaker = Examiner(const Case&);

// The case must outlive the result.
ExaminerMaker ExamineCordons;
ExaminerMaker ExamineNodeName;
ExaminerMaker ExamineTaints;
ExaminerMaker ExamineNodeAffinity;
ExaminerMaker ExaminePorts;
ExaminerMaker ExamineResources;
ExaminerMaker ExamineClaims;
ExaminerMaker ExamineSpread;
ExaminerMaker ExaminePodAffinity;

}  // namespace pinnace::scheduler
