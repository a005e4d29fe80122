#include "libs/faults/faults.h"

#include <set>

#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include "libs/base/text.h"
#include "libs/object/errors.h"
#include "libs/object/well_known.h"

namespace pinnace {
namespace {

constexpr char kStopReason[] = "StoppedByFault";
constexpr char kNodePauseReason[] = "NodePausedByFault";
constexpr char kNodePartitionReason[] = "NodeCutOffByFault";
constexpr absl::Duration kLongestDelay = absl::Hours(1);

absl::StatusOr<std::vector<std::string>> NodesInZone(absl::string_view zone,
                                                     const ObjectTable& nodes) {
  std::vector<std::string> targets;
  std::set<absl::string_view> zones;
  for (const auto& [key, node] : nodes) {
    const std::optional<absl::string_view> node_zone = node->labels().Find(kZoneLabel);
    if (node_zone) zones.insert(*node_zone);
    if (node_zone == zone) targets.push_back(NodeTarget(key.name));
  }
  if (!targets.empty()) return targets;
  const std::string advice = zones.empty()
                                 ? absl::StrCat("none has the label ", kZoneLabel)
                                 : absl::StrCat("the zones are ", absl::StrJoin(zones, ", "));
  return absl::NotFoundError(
      absl::StrCat("no node is in the zone ", QuotedExcerpt(zone), "; ", advice));
}

const char* ReasonFor(const v1::Fault& fault) {
  if (fault.type() == v1::Fault::STOP && fault.target() != kApiServerName) return kStopReason;
  if (NodeOfTarget(fault.target())) {
    if (fault.type() == v1::Fault::PAUSE) return kNodePauseReason;
    if (fault.type() == v1::Fault::PARTITION) return kNodePartitionReason;
  }
  return "ServiceUnavailable";
}

}  // namespace

std::optional<std::string> NodeOfTarget(absl::string_view target) {
  if (!absl::ConsumePrefix(&target, "node/")) return std::nullopt;
  return std::string(target);
}

absl::StatusOr<std::vector<std::string>> ExpandTarget(const std::string& target,
                                                      const ObjectTable& nodes) {
  if (absl::string_view zone = target; absl::ConsumePrefix(&zone, "zone/")) {
    return NodesInZone(zone, nodes);
  }
  if (const std::optional<std::string> node = NodeOfTarget(target)) {
    if (nodes.Find("", *node) != nullptr) return std::vector{target};
    return absl::NotFoundError(absl::StrCat("there is no node ", QuotedExcerpt(*node)));
  }
  if (IsOneOf(target, {kApiServerName, kControllerManagerName, kSchedulerName, kClientTarget})) {
    return std::vector{target};
  }
  const bool names_a_node = nodes.Find("", target) != nullptr;
  const std::string advice =
      names_a_node ? absl::StrCat("write ", NodeTarget(target))
                   : "give node/NAME, zone/NAME, api-server, controller-manager or scheduler";
  return BadRequestError(absl::StrCat(QuotedExcerpt(target), " is no target; ", advice));
}

v1::Fault MakeFault(std::string target, v1::Fault::Type type, absl::Duration delay) {
  v1::Fault fault;
  fault.set_target(std::move(target));
  fault.set_type(type);
  if (delay != absl::ZeroDuration()) fault.set_delay(absl::FormatDuration(delay));
  return fault;
}

absl::Status CheckFault(const v1::Fault& fault) {
  const v1::Fault::Type type = fault.type();
  if (type == v1::Fault::TYPE_UNSPECIFIED || !v1::Fault::Type_IsValid(type)) {
    return BadRequestError("type: must be PARTITION, STOP, PAUSE, DELAY or DROP_REPLIES");
  }
  if (type == v1::Fault::DELAY && DelayOf(fault) == absl::ZeroDuration()) {
    return BadRequestError("delay: must be a length of time up to 1h, such as 500ms");
  }
  if (type != v1::Fault::DELAY && !fault.delay().empty()) {
    return BadRequestError("delay: only a fault that delays has one");
  }
  if (fault.target() == kClientTarget && Halts(type)) {
    return BadRequestError("a client cannot be stopped or paused; partition it instead");
  }
  return absl::OkStatus();
}

absl::Duration DelayOf(const v1::Fault& fault) {
  if (fault.type() != v1::Fault::DELAY) return absl::ZeroDuration();
  absl::Duration delay;
  if (!absl::ParseDuration(fault.delay(), &delay)) return absl::ZeroDuration();
  const bool valid = delay > absl::ZeroDuration() && delay <= kLongestDelay;
  return valid ? delay : absl::ZeroDuration();
}

bool Halts(v1::Fault::Type type) { return type == v1::Fault::STOP || type == v1::Fault::PAUSE; }

bool CutsOff(v1::Fault::Type type) { return type == v1::Fault::PARTITION || Halts(type); }

std::string Describe(const v1::Fault& fault) {
  switch (fault.type()) {
    case v1::Fault::STOP:
      return fault.target() + " is stopped";
    case v1::Fault::PAUSE:
      return fault.target() + " is paused";
    case v1::Fault::DELAY:
      return absl::StrCat(fault.target(), " has its replies delayed by ", fault.delay());
    case v1::Fault::DROP_REPLIES:
      return fault.target() + " has the replies to its writes dropped";
    default:
      return fault.target() + " is cut off";
  }
}

absl::Status FaultError(const v1::Fault& fault) {
  return ApiError(absl::StatusCode::kUnavailable,
                  absl::StrCat(Describe(fault), ", by a fault that `pinnace fault heal` ends"),
                  {.reason = ReasonFor(fault), .http_code = 503, .kind = kFaultKind});
}

bool IsStopOrder(const absl::Status& status) {
  return absl::IsUnavailable(status) && DetailsOf(status).reason == kStopReason;
}

std::optional<v1::Fault::Type> NodeFaultShownBy(const absl::Status& outcome) {
  if (outcome.ok() || absl::IsNotFound(outcome)) return kNoFault;
  const ErrorDetails details = DetailsOf(outcome);
  if (details.kind != kFaultKind) return std::nullopt;
  if (details.reason == kStopReason) return v1::Fault::STOP;
  if (details.reason == kNodePauseReason) return v1::Fault::PAUSE;
  if (details.reason == kNodePartitionReason) return v1::Fault::PARTITION;
  return kNoFault;
}

}  // namespace pinnace
