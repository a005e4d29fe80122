#include "libs/structural/validate.h"

#include <absl/algorithm/container.h>

#include "libs/base/text.h"
#include "libs/structural/values/extensions.h"
#include "libs/structural/values/keywords.h"

namespace pinnace {
namespace {

// A stored object that has a duplicate in any list excuses the duplicates of every list.
void ValidateListTypesOfUpdate(const Json& object, const Json* old, const StructuralSchema& root,
                               FieldErrors& errors) {
  FieldErrors found;
  ValidateListTypes(object, root, FieldPath(""), found);
  if (found.empty()) return;
  FieldErrors found_in_old;
  if (old != nullptr) ValidateListTypes(*old, root, FieldPath(""), found_in_old);
  if (!found_in_old.empty()) return;
  for (const FieldError& error : found.list()) errors.Add(error);
}

}  // namespace

void ValidateValue(const Json& object, const Json* old, const StructuralSchema& root,
                   FieldErrors& errors) {
  ValidateKeywords(object, old, root, FieldPath(""), errors);
  ValidateEmbeddedResources(object, root, FieldPath(""), errors);
  ValidateListTypesOfUpdate(object, old, root, errors);
}

void ValidateStatusValue(const Json& object, const Json& old, const StructuralSchema& root,
                         FieldErrors& errors) {
  const Json* status = FindMember(object, "status");
  const StructuralSchema* schema = root.Find("status");
  if (status != nullptr && schema != nullptr) {
    ValidateKeywords(*status, FindMember(old, "status"), *schema, FieldPath("status"), errors);
  }
  ValidateListTypesOfUpdate(object, &old, root, errors);
}

bool BlocksRules(const FieldErrors& errors) {
  return absl::c_any_of(errors.list(), [](const FieldError& error) {
    return IsOneOf(error.reason,
                   {"FieldValueNotSupported", "FieldValueRequired", "FieldValueTooLong",
                    "FieldValueTooMany", "FieldValueTypeInvalid"});
  });
}

}  // namespace pinnace
