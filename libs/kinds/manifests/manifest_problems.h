#pragma once

#include <utility>
#include <vector>

#include "libs/codec/object_json.h"
#include "libs/codec/source_object.h"
#include "libs/kinds/manifests/manifest.h"

namespace pinnace {

// Divides the problems of one object into errors and warnings, as the options ask.
inline ObjectProblems SortProblems(std::vector<FieldProblem> found,
                                   const ManifestOptions& options) {
  ObjectProblems problems;
  for (FieldProblem& problem : found) {
    if (options.allow_unknown_fields && problem.type == FieldProblem::Type::kUnknownField) {
      problems.warnings.push_back(std::move(problem));
    } else {
      problems.errors.push_back(std::move(problem));
    }
  }
  return problems;
}

}  // namespace pinnace
