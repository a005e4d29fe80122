#pragma once

#include <cstdint>

#include "libs/object/field_errors.h"
#include "libs/structural/structural_schema.h"
#include "libs/text/json.h"

namespace pinnace {

// The most work that one validation may take. Checking one value against one schema is a unit, and
// so is each choice of an enum, each required name and each 16 bytes of a string. Those bytes count
// again for each 16 instructions of a pattern. Only a schema with very many alternatives or
// choices, or with a huge pattern, can reach it.
inline constexpr int64_t kMaxValidationWork = 20'000'000;

// Validates `value` against the OpenAPI keywords of `schema` and of the schemas beneath it. Unless
// `old` is null, errors in what has not changed from it are left out. Fields are reported beneath
// `base`, while the messages name them from `value` down, as Kubernetes' do.
void ValidateKeywords(const Json& value, const Json* old, const StructuralSchema& schema,
                      const FieldPath& base, FieldErrors& errors);

}  // namespace pinnace
