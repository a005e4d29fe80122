#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/str_cat.h>
#include <absl/time/time.h>

#include "libs/object/object_table.h"
#include "pinnace/v1/faults.pb.h"

// What those who inject faults and those who suffer them must agree on. See faults.proto.
namespace pinnace {

inline constexpr char kFaultsService[] = "pinnace.v1.Faults";

inline std::string FaultsMethod(absl::string_view name) {
  return absl::StrCat("/", kFaultsService, "/", name);
}

inline constexpr char kClientTarget[] = "client";
inline constexpr char kAllTargets[] = "all";

inline std::string NodeTarget(absl::string_view node) { return absl::StrCat("node/", node); }

// Nothing if the target is not a node.
std::optional<std::string> NodeOfTarget(absl::string_view target);

// The targets that one stands for: a zone's nodes, or else itself. Fails, with advice, on what is
// no target, and on a node or zone that is not among `nodes`.
absl::StatusOr<std::vector<std::string>> ExpandTarget(const std::string& target,
                                                      const ObjectTable& nodes);

v1::Fault MakeFault(std::string target, v1::Fault::Type type, absl::Duration delay = {});

// Checks all but the target's existence.
absl::Status CheckFault(const v1::Fault& fault);

// Zero unless it is a valid DELAY.
absl::Duration DelayOf(const v1::Fault& fault);

// Whether a fault keeps its target from running at all: a stop or a pause.
bool Halts(v1::Fault::Type type);

// Whether a fault keeps its target from the api-server. On a real node these are also the faults
// that reach the pods, and so those that its agent carries out.
bool CutsOff(v1::Fault::Type type);
inline constexpr v1::Fault::Type kNoFault = v1::Fault::TYPE_UNSPECIFIED;

// A method that a real node's agent serves beside those of agent.proto, to the api-server alone,
// which does not relay it. It takes a Fault with a type that CutsOff(), or with none, and gives it
// back once the node is in that state.
inline constexpr char kConfirmFaultMethod[] = "ConfirmFault";

// "node/node-1 is cut off"
std::string Describe(const v1::Fault& fault);

// What a caller gets instead of a reply. It is Unavailable, and its details have this kind.
inline constexpr char kFaultKind[] = "faults";
absl::Status FaultError(const v1::Fault& fault);

// Whether an error tells its receiver to act as if it had crashed.
bool IsStopOrder(const absl::Status& status);

// What the outcome of an agent's read says of its node: the fault that cuts it off, or kNoFault, or
// nothing if the api-server has not looked. A fault of the api-server itself is none of the node's.
std::optional<v1::Fault::Type> NodeFaultShownBy(const absl::Status& outcome);

}  // namespace pinnace
