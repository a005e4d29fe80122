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

// The pod that is being explained, and the cluster as it is without that pod.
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
  std::function<void(v1::Node&)> edit_node;  // Edits the node that was examined.
  std::vector<const IndexedPod*> remove;
};

struct Cause {
  std::string summary;  // The summary is the same for each node that has this cause.
  std::string detail;
  std::vector<Change> fixes;  // Alternatives, with the least drastic first.
  double distance = 0;        // How far the node is from fitting. Lower is nearer.
};

// Returns the causes for which one rule has rejected a node.
using Examiner = std::function<std::vector<Cause>(NodeId)>;
using ExaminerMaker = Examiner(const Case&);

// Each function below makes the examiner of one rule. The Case must outlive the examiner.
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
