#pragma once

#include <string>

#include <absl/strings/string_view.h>
#include <absl/strings/substitute.h>
#include <gtest/gtest.h>

#include "libs/codec/object_json.h"
#include "libs/kinds/built_in.h"
#include "libs/kinds/custom/serve_definition.h"
#include "libs/text/yaml.h"
#include "libs/views/definitions.h"

namespace pinnace::api_server {

// A custom kind for the tests of the HTTPS front. Its versions are v1 and v1beta1.
//
//   const Catalog catalog = CatalogWith({.plural = "bindings"});
struct Widgets {
  std::string group = "example.com";
  std::string plural = "widgets";
  std::string schema = "{type: object}";  // The schema of v1, as one line of YAML.
  Revision revision = 1;

  SharedCustomKind Serve() const {
    const std::string yaml = absl::Substitute(R"(
      metadata: {name: $0.$1, uid: uid-of-$0, resourceVersion: "$2"}
      spec:
        group: $1
        scope: Namespaced
        names: {plural: $0, singular: wid, kind: Widget, listKind: Widgetry}
        versions:
        - {name: v1beta1, served: true, schema: {openAPIV3Schema: {type: object}}}
        - name: v1
          served: true
          storage: true
          schema: {openAPIV3Schema: $3}
          subresources: {status: {}}
          additionalPrinterColumns:
          - {name: Size, type: number, format: float, priority: 3, jsonPath: .spec.size}
          - {name: Oiled, type: boolean, jsonPath: .spec.oiled}
          - {name: Name, type: string, jsonPath: .spec.name})",
                                              plural, group, revision, schema);
    CustomResourceDefinition definition;
    EXPECT_TRUE(FromJson(ParseFirstYaml(yaml).value().value, definition).ok());
    return ServeDefinition(Object::From(definition));
  }
};

inline Catalog CatalogWith(const Widgets& widgets) {
  Catalog catalog = BuiltInCatalog();
  catalog.Put(widgets.Serve());
  return catalog;
}

}  // namespace pinnace::api_server
