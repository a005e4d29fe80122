#pragma once

#include "pinnace/v1/placement.pb.h"

namespace pinnace {

inline constexpr char kNoSchedule[] = "NoSchedule";
inline constexpr char kPreferNoSchedule[] = "PreferNoSchedule";
inline constexpr char kNoExecute[] = "NoExecute";

using Tolerations = google::protobuf::RepeatedPtrField<v1::Toleration>;

// An empty key or effect in a toleration stands for any.
bool Tolerates(const v1::Toleration& toleration, const v1::Taint& taint);

// The first that tolerates the taint, or null.
const v1::Toleration* FindToleration(const Tolerations& tolerations, const v1::Taint& taint);

}  // namespace pinnace
