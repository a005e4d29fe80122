#pragma once

#include <absl/strings/string_view.h>
#include <google/protobuf/descriptor.h>

#include "libs/object/kind.h"

namespace pinnace {

// Whether two serialised messages of the given type differ in nothing but the spelling of
// quantities, such as "1Gi" and "1073741824". Kubernetes calls this semantic equality. Both
// messages must be normalised.
bool SemanticallyEqualBytes(const google::protobuf::Descriptor& type, absl::string_view a,
                            absl::string_view b);

// Whether two parsed messages of one type are semantically equal. Both must be normalised.
bool SemanticallyEqual(const Message& a, const Message& b);

}  // namespace pinnace
