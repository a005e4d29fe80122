#pragma once

#include <string>

#include <boost/json/object.hpp>

#include "libs/catalog/kind_version.h"
#include "services/api-server/discovery/definitions.h"

// The schemas that OpenAPI publishes for one version of a custom kind.
//
// OpenAPI v3 has the definition's own schema, with apiVersion, kind and metadata filled in. OpenAPI
// v2 cannot express all of that, and its clients refuse whatever a schema does not allow. So there,
// as in Kubernetes, defaults and the keywords allOf, anyOf, oneOf and not are left out, and a value
// that may be null or may hold unknown fields has no type and no children.
namespace pinnace::api_server {

// These return the names of the schemas: "com.example.v1.Widget" and "com.example.v1.WidgetList".
std::string CustomObjectName(const KindVersion& served);
std::string CustomListName(const KindVersion& served);

// Returns both schemas, by name. The schemas of metadata that they refer to go into `definitions`.
boost::json::object DescribeCustomKind(const KindVersion& served, Definitions& definitions);

}  // namespace pinnace::api_server
