#pragma once

#include <cstddef>
#include <iterator>
#include <optional>

#include <absl/algorithm/container.h>

#include "libs/client/write.h"

// The enums of libs/client as the Cluster service numbers them. Each table lists the meanings of
// one enum's values on the wire, in order from 0. Clients and the server use the same tables.
namespace pinnace {

inline constexpr Subresource kWireSubresources[] = {Subresource::kNone, Subresource::kStatus,
                                                    Subresource::kScale, Subresource::kFinalize};
inline constexpr Propagation kWirePropagations[] = {Propagation::kDefault, Propagation::kBackground,
                                                    Propagation::kForeground, Propagation::kOrphan};
inline constexpr FieldValidation kWireFieldValidations[] = {
    FieldValidation::kWarn, FieldValidation::kWarn, FieldValidation::kStrict,
    FieldValidation::kIgnore};
inline constexpr Write::Patch::Type kWirePatchTypes[] = {
    Write::Patch::Type::kStrategicMerge, Write::Patch::Type::kJson, Write::Patch::Type::kMerge,
    Write::Patch::Type::kStrategicMerge};
inline constexpr WriteResult::Effect kWireEffects[] = {
    WriteResult::Effect::kNone, WriteResult::Effect::kCreated, WriteResult::Effect::kUpdated,
    WriteResult::Effect::kRemoved};

// Returns the first value of WireEnum that means `value`. For a value that `table` lacks, such as a
// subresource that only HTTPS serves, it returns a number past the enum's end, which the server
// refuses.
template <typename WireEnum, typename T, size_t N>
WireEnum ToWireEnum(T value, const T (&table)[N]) {
  return static_cast<WireEnum>(absl::c_find(table, value) - std::begin(table));
}

// Returns what `number` means, or nothing if the enum has no such value.
template <typename T, size_t N>
std::optional<T> FromWireEnum(int number, const T (&table)[N]) {
  if (number < 0 || static_cast<size_t>(number) >= N) return std::nullopt;
  return table[number];
}

}  // namespace pinnace
