#pragma once

#include <absl/strings/string_view.h>

#include "libs/object/labels.h"
#include "pinnace/v1/pod.pb.h"

// Node affinity, tested against one node at a time, as an agent does when it admits a pod. The
// scheduler has an indexed form of the same rules.
namespace pinnace {

// Whether the node meets every requirement of `term`. A term that is empty, or has an invalid
// requirement, matches no node.
bool MatchesTerm(const v1::NodeSelectorTerm& term, absl::string_view node_name,
                 const Labels& node_labels);

// Whether the node meets the pod's nodeSelector and its required node affinity.
bool MeetsNodeAffinity(const v1::PodSpec& spec, absl::string_view node_name,
                       const Labels& node_labels);

}  // namespace pinnace
