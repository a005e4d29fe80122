#pragma once

#include <string>
#include <vector>

#include <boost/json/array.hpp>
#include <boost/json/object.hpp>

#include "services/api-server/discovery/api_groups.h"

// Small JSON values that the documents of discovery and of OpenAPI both use.
namespace pinnace::api_server {

// Returns {"group": "apps", "version": "v1", "kind": "ReplicaSet"}.
inline boost::json::object JsonOfType(const GroupVersionKind& type) {
  return {{"group", type.group}, {"version", type.version}, {"kind", type.kind}};
}

inline boost::json::array JsonStrings(const std::vector<std::string>& strings) {
  boost::json::array list;
  for (const std::string& text : strings) list.emplace_back(text);
  return list;
}

}  // namespace pinnace::api_server
