#pragma once

#include "libs/object/object_table.h"
#include "services/api-server/admission/definition_names.h"
#include "services/api-server/admission/service_pools.h"
#include "services/api-server/admission/warnings/warning_index.h"

namespace pinnace::api_server {

// What the admission plugins need to know of other objects, kept so that a write need not scan
// them. Like Store::Latest(), the index includes pending changes, and undoes those whose commit
// fails.
struct WriteIndex {
  // Updates the index for a change to an object of any kind. `before` is null for a new object, and
  // `after` for a removed one.
  void Apply(const ObjectPtr& before, const ObjectPtr& after);

  ServicePools service_pools;
  DefinitionNames definition_names;
  ObjectTable priority_classes;
  ObjectTable disruption_budgets;
  WarningIndex warnings;
};

}  // namespace pinnace::api_server
