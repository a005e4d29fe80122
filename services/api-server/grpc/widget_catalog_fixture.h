#pragma once

#include "libs/catalog/catalog.h"
#include "libs/kinds/built_in.h"
#include "libs/kinds/custom/serve_definition.h"
#include "tests/support/builders.h"

namespace pinnace::api_server {

// Returns the built-in kinds and widgets.example.com, which is served in v1 and in the deprecated
// v1beta1, and no longer in v1alpha1.
inline Catalog CatalogWithWidgets() {
  Catalog catalog = BuiltInCatalog();
  catalog.Put(ServeDefinition(test::ObjectFromText(kinds::kCustomResourceDefinition, R"(
      metadata { name: "widgets.example.com" }
      spec {
        group: "example.com"
        scope: "Namespaced"
        names { kind: "Widget" plural: "widgets" short_names: "wd" }
        versions { name: "v1" served: true storage: true }
        versions { name: "v1beta1" served: true deprecated: true deprecation_warning: "use v1" }
        versions { name: "v1alpha1" }
      })")));
  return catalog;
}

}  // namespace pinnace::api_server
