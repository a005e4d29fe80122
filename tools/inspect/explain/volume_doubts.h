#pragma once

#include <string>
#include <vector>

#include "pinnace/v1/pod.pb.h"
#include "tools/inspect/dump/dump.h"

// Pinnace's scheduler knows only its own claims, which are folders on a node. Another cluster's
// volumes have zones, limits on attachment and provisioners.
namespace pinnace::inspect {

// Whether the claim is Pinnace's kind of claim, a folder on a node. The claim need not be in the
// dump.
bool IsPinnaceClaim(const Dump& dump, const ObjectKey& claim);

// Whether one of the pod's volumes may be attached to its node.
bool MayAttachVolume(const v1::PodSpec& spec);

// Returns a sentence for each volume or claim of devices that may keep the pod off a node in a way
// that is not modelled. A shared volume that every node can reach raises no doubt.
std::vector<std::string> VolumeDoubts(const Dump& dump, const v1::Pod& pod);

// Adds the node affinity of the pod's volumes in the dump to the pod's own. The pod then fits no
// node that cannot reach those volumes, although the real pod may not fit all nodes that can.
void RequireNodesOfVolumes(const Dump& dump, v1::Pod& pod);

}  // namespace pinnace::inspect
