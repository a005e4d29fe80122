#pragma once

#include <string>

#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "libs/client/write.h"
#include "pinnace/v1/node.pb.h"

// A simulated node has no machine that could lose its containers, so whoever stops it leaves the
// time in an annotation: the api-server on the Node, and a launcher on the manifest that it gives
// to the next agent. The agent reboots a node whose latest stop is later than its latest boot.
namespace pinnace {

inline constexpr char kStoppedAtAnnotation[] = "pinnace.dev/stopped-at";

void MarkStopped(v1::Node& node, absl::Time now);
Write WriteToMarkStopped(const Object& node, absl::Time now);

// Returns the time of a node's latest stop, or the infinite past if it has never been stopped.
absl::Time StoppedAt(const Object& node);

// Returns a node's status.nodeInfo.bootID.
absl::string_view BootIdOf(const Object& node);

// A simulated node's bootID is the time of its latest boot. The node has no bootID, and so has
// booted in the infinite past, until it first returns from a stop.
std::string BootIdAt(absl::Time booted);
absl::Time BootedAt(const Object& node);

}  // namespace pinnace
