#pragma once

#include <absl/status/status.h>

#include "libs/catalog/catalog.h"
#include "libs/kinds/manifests/manifest.h"

namespace pinnace {

// Puts the kind that `definition`, a CustomResourceDefinition, describes into `catalog`. A kind
// that the catalog has with the same spec stays as it is. Any other is validated first, which
// compiles its rules, and the error then has a line for each field that is wrong.
absl::Status AddDefinedKind(const Manifest& definition, Catalog& catalog);

}  // namespace pinnace
