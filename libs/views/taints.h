#pragma once

#include "pinnace/v1/placement.pb.h"

namespace pinnace {

// The effects of a taint.
inline constexpr char kNoSchedule[] = "NoSchedule";
inline constexpr char kPreferNoSchedule[] = "PreferNoSchedule";
inline constexpr char kNoExecute[] = "NoExecute";

using Tolerations = google::protobuf::RepeatedPtrField<v1::Toleration>;

// Whether `toleration` tolerates `taint`. An empty key or effect in a toleration matches any.
bool Tolerates(const v1::Toleration& toleration, const v1::Taint& taint);

// Returns the first toleration that tolerates `taint`, or null if none does.
const v1::Toleration* FindToleration(const Tolerations& tolerations, const v1::Taint& taint);

}  // namespace pinnace
