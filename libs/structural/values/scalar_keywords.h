#pragma once

#include <string>

#include <absl/strings/string_view.h>

#include "libs/object/field_errors.h"
#include "libs/structural/structural_schema.h"
#include "libs/structural/values/findings.h"
#include "libs/text/json.h"

// The keywords of a schema that judge a value without looking at its members or items.
namespace pinnace {

// Returns a message in Kubernetes' form: "spec.replicas in body should be …".
std::string InBody(const FieldPath& path, absl::string_view complaint);

// Checks `type`, `nullable` and x-kubernetes-int-or-string, and returns whether the value passed.
bool CheckTypeKeyword(const Json& value, const StructuralSchema& schema, const FieldPath& path,
                      Findings& findings);
// Checks the lengths, the pattern and the format.
void CheckStringKeywords(absl::string_view text, const ValueValidation& validation,
                         const FieldPath& path, Findings& findings);
// Checks multipleOf and the bounds.
void CheckNumberKeywords(const Json& number, const ValueValidation& validation,
                         const FieldPath& path, Findings& findings);
void CheckEnumKeyword(const Json& value, const ValueValidation& validation, const FieldPath& path,
                      Findings& findings);

}  // namespace pinnace
