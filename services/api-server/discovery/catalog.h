#pragma once

#include <string>
#include <vector>

#include <absl/strings/string_view.h>
#include <absl/types/span.h>
#include <boost/json/array.hpp>
#include <boost/json/object.hpp>

#include "libs/schema/schema.h"

// Everything that the REST API serves: the table of kinds, with the subresources of each, and the
// few resources that are answered and not stored. Discovery and OpenAPI both describe this list.
namespace pinnace::api_server {

struct ApiSubresource {
  std::string name;  // "scale"
  const Schema* body = nullptr;
  std::vector<std::string> verbs;
  // Only for one that carries bytes and not objects: the kind that discovery names. OpenAPI leaves
  // it out.
  std::string stream_kind;

  const std::string& kind() const { return stream_kind.empty() ? body->name() : stream_kind; }
};

struct ApiResource {
  std::string plural;
  const Schema* body = nullptr;  // Its name is the kind.
  bool namespaced = false;
  std::vector<std::string> verbs;
  std::vector<std::string> short_names;
  std::vector<std::string> categories;
  std::vector<ApiSubresource> subresources;  // By name.
};

// Each group has the one version v1.
struct ApiGroup {
  std::string name;                    // Empty for the core group.
  std::vector<ApiResource> resources;  // By plural.

  std::string ApiVersion() const;  // "apps/v1", or "v1".
  std::string Path() const;        // "apis/apps/v1", or "api/v1".
};

// The core group comes first.
absl::Span<const ApiGroup> ApiGroups();

// {"group": "apps", "version": "v1", "kind": "ReplicaSet"}
boost::json::object GroupVersionKind(const Schema& schema);

boost::json::array JsonStrings(const std::vector<std::string>& strings);

}  // namespace pinnace::api_server
