#pragma once

#include <string>
#include <vector>

#include "pinnace/v1/pod.pb.h"
#include "tools/inspect/dump/dump.h"

// Pinnace's scheduler knows only its own claims, which are folders on a node. Another cluster's
// volumes have zones, limits on attachment and provisioners.
namespace pinnace::inspect {

// Whether the claim is a folder on a node. It need not be in the dump.
bool IsPinnaceClaim(const Dump& dump, const ObjectKey& claim);

// Whether one of the pod's volumes may be attached to its node.
bool MayAttachVolume(const v1::PodSpec& spec);

// Why it cannot be known which nodes the pod can run on: a sentence for each volume or claim of
// devices that may keep it off a node. A shared volume that every node can reach is not one.
std::vector<std::string> VolumeDoubts(const Dump& dump, const v1::Pod& pod);

// Adds the node affinity of the dump's volumes that the pod uses to its own. The pod then fits no
// node that cannot reach them, though it may not fit all that can.
void RequireNodesOfVolumes(const Dump& dump, v1::Pod& pod);

}  // namespace pinnace::inspect
