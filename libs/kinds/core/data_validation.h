#pragma once

#include <cstddef>

#include <absl/strings/string_view.h>

#include "libs/catalog/kind_rules.h"
#include "libs/object/field_errors.h"
#include "libs/object/labels.h"

// What ConfigMap and Secret share: maps of data, which `immutable` can lock.
namespace pinnace {

// The most bytes that the values of one object may take together.
inline constexpr size_t kMaxDataBytes = size_t{1} << 20;

inline constexpr Column kDataColumn{
    .name = "Data", .description = "How many keys it has.", .integer = true};

// Validates the keys of `data`, and returns the total size of its values.
size_t ValidateDataKeys(const StringMap& data, const FieldPath& path, FieldErrors& errors);

bool SameData(const StringMap& a, const StringMap& b);

// Refuses a change to `field` of an object that has `immutable` set.
void ValidateImmutableData(bool unchanged, absl::string_view field, FieldErrors& errors);

}  // namespace pinnace
