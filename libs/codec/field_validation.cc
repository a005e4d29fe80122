#include "libs/codec/field_validation.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/object/errors.h"

namespace pinnace {

absl::Status CheckFieldValidation(const std::vector<DuplicateKey>& duplicates,
                                  const std::vector<FieldProblem>& unknown, bool strict,
                                  std::vector<std::string>* warnings) {
  std::vector<std::string> complaints;
  complaints.reserve(duplicates.size() + unknown.size());
  for (const DuplicateKey& duplicate : duplicates) {
    complaints.push_back(absl::StrCat("duplicate field \"", duplicate.path, "\""));
  }
  for (const FieldProblem& problem : unknown) {
    complaints.push_back(absl::StrCat("unknown field \"", problem.path, "\""));
  }
  if (strict && !complaints.empty()) {
    return BadRequestError(
        absl::StrCat("strict decoding error: ", absl::StrJoin(complaints, ", ")));
  }
  if (warnings != nullptr) warnings->insert(warnings->end(), complaints.begin(), complaints.end());
  return absl::OkStatus();
}

}  // namespace pinnace
