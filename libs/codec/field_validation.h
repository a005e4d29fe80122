#pragma once

#include <string>
#include <vector>

#include <absl/status/status.h>

#include "libs/codec/object_json.h"
#include "libs/text/json.h"

namespace pinnace {

// Treats repeated and unknown fields as Kubernetes does. Fails with a BadRequest if `strict`,
// and otherwise adds a warning for each field, unless `warnings` is null.
absl::Status CheckFieldValidation(const std::vector<DuplicateKey>& duplicates,
                                  const std::vector<FieldProblem>& unknown, bool strict,
                                  std::vector<std::string>* warnings);

}  // namespace pinnace
