#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/str_cat.h>
#include <absl/time/time.h>

#include "libs/object/object_table.h"
#include "pinnace/v1/faults.pb.h"

// The names and rules that the injectors of faults share with the components that carry faults out.
// See faults.proto.
namespace pinnace {

inline constexpr char kFaultsService[] = "pinnace.v1.Faults";

inline std::string FaultsMethod(absl::string_view name) {
  return absl::StrCat("/", kFaultsService, "/", name);
}

inline constexpr char kClientTarget[] = "client";
inline constexpr char kAllTargets[] = "all";

inline std::string NodeTarget(absl::string_view node) { return absl::StrCat("node/", node); }

// Returns the NAME in the target "node/NAME", or nothing if the target is not a node.
std::optional<std::string> NodeOfTarget(absl::string_view target);

// Returns the targets that `target` stands for: a zone's nodes, or else `target` itself. Fails,
// with advice, on text that is not a target, and on a node or zone that is not among `nodes`.
absl::StatusOr<std::vector<std::string>> ExpandTarget(const std::string& target,
                                                      const ObjectTable& nodes);

v1::Fault MakeFault(std::string target, v1::Fault::Type type, absl::Duration delay = {});

// Checks that a fault is well formed. It does not check that the target exists.
absl::Status CheckFault(const v1::Fault& fault);

// Returns how long `fault` delays replies, which is zero unless it is a valid DELAY.
absl::Duration DelayOf(const v1::Fault& fault);

// Whether a fault keeps its target from running at all: a stop or a pause.
bool Halts(v1::Fault::Type type);

// Whether a fault keeps its target from the api-server. On a real node such a fault also affects
// the pods, so the node's agent carries it out.
bool CutsOff(v1::Fault::Type type);
inline constexpr v1::Fault::Type kNoFault = v1::Fault::TYPE_UNSPECIFIED;

// A method that a real node's agent serves beside those of agent.proto, to the api-server alone,
// which does not relay it. It takes a Fault with a type that CutsOff(), or with none, and returns
// it once the node is in that state.
inline constexpr char kConfirmFaultMethod[] = "ConfirmFault";

// Returns a clause such as "node/node-1 is cut off".
std::string Describe(const v1::Fault& fault);

// The kind that the details of a FaultError() name.
inline constexpr char kFaultKind[] = "faults";

// Returns the Unavailable error that a caller gets instead of a reply because of `fault`.
absl::Status FaultError(const v1::Fault& fault);

// Whether an error tells its receiver to act as if it had crashed.
bool IsStopOrder(const absl::Status& status);

// Returns what the outcome of an agent's read says of its node: the fault that cuts it off, or
// kNoFault, or nothing if the api-server did not check the node's faults. A fault of the api-server
// itself does not count as a fault of the node.
std::optional<v1::Fault::Type> NodeFaultShownBy(const absl::Status& outcome);

}  // namespace pinnace
