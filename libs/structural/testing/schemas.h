#pragma once

#include <memory>
#include <string>
#include <vector>

#include <absl/strings/string_view.h>

#include "libs/object/field_errors.h"
#include "libs/structural/structural_schema.h"
#include "libs/text/json.h"
#include "pinnace/apiextensions/v1/custom_resource_definition.pb.h"

namespace pinnace {

Json JsonFromYaml(absl::string_view yaml);
apiextensions::v1::JSONSchemaProps PropsFromYaml(absl::string_view yaml);

// Returns a root schema whose one property, `v`, has the given schema.
std::shared_ptr<const StructuralSchema> SchemaWithV(absl::string_view yaml);
// Returns an object whose one member, `v`, has the given value.
Json ObjectWithV(absl::string_view yaml);

// Returns the reason and the field of each error, as in "Required v.name".
std::vector<std::string> ReasonsAndFields(const FieldErrors& errors);

}  // namespace pinnace
