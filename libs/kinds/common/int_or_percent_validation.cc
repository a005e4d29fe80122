#include "libs/kinds/common/int_or_percent_validation.h"

#include "libs/checks/checks.h"
#include "libs/object/int_or_percent.h"

namespace pinnace {

void ValidateCountOrPercent(const v1::IntOrString& amount, const FieldPath& path,
                            FieldErrors& errors) {
  if (amount.type() == kIntOrStringNumber) {
    ValidateNotNegative(amount.int_val(), path, errors);
  } else if (!PercentIn(amount)) {
    errors.Invalid(path, amount.str_val(),
                   "must be a percentage such as \"25%\", or a number without quotes");
  }
}

void ValidateCountOrPercentUpTo100(const v1::IntOrString& amount, const FieldPath& path,
                                   FieldErrors& errors) {
  ValidateCountOrPercent(amount, path, errors);
  if (PercentIn(amount) > 100) errors.Invalid(path, amount.str_val(), "must be at most 100%");
}

}  // namespace pinnace
