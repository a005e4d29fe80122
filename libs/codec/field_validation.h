#pragma once

#include <string>
#include <vector>

#include <absl/status/status.h>

#include "libs/codec/object_json.h"
#include "libs/text/json.h"

namespace pinnace {

// Kubernetes' answer to repeated and unknown fields: a BadRequest if `strict`, and otherwise a
// warning for each, unless `warnings` is null.
absl::Status JudgeFields(const std::vector<DuplicateKey>& duplicates,
                         const std::vector<FieldProblem>& unknown, bool strict,
                         std::vector<std::string>* warnings);

}  // namespace pinnace
