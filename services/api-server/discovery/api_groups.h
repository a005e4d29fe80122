#pragma once

#include <string>
#include <vector>

#include <absl/strings/string_view.h>

#include "libs/catalog/catalog.h"
#include "libs/schema/schema.h"

// Everything that the REST API serves, arranged as clients discover it: groups hold versions, which
// hold resources, which hold subresources. Discovery and OpenAPI both describe this tree.
namespace pinnace::api_server {

// A type as a client names it: {"apps", "v1", "ReplicaSet"}.
struct GroupVersionKind {
  std::string group;  // Empty for the core group.
  std::string version;
  std::string kind;

  // Returns the type that `schema` describes. The schema must have an apiVersion.
  static GroupVersionKind Of(const Schema& schema);

  bool HasGroupVersionOf(const GroupVersionKind& other) const {
    return group == other.group && version == other.version;
  }
};

struct ApiSubresource {
  std::string name;       // "scale"
  GroupVersionKind type;  // The type that discovery names.
  // The schema of a request and its reply. It is null if the subresource carries bytes and not
  // objects, as "exec" does. OpenAPI leaves such a subresource out.
  const Schema* body = nullptr;
  std::vector<std::string> verbs;
};

struct ApiResource {
  std::string plural;
  GroupVersionKind type;
  const Schema* body = nullptr;
  bool namespaced = false;
  std::vector<std::string> verbs;
  std::vector<std::string> short_names;
  std::vector<std::string> categories;
  std::vector<ApiSubresource> subresources;  // Sorted by name.
};

struct ApiGroupVersion {
  std::string group;  // Empty for the core group.
  std::string version;
  std::vector<ApiResource> resources;  // Sorted by plural.

  std::string ApiVersion() const;  // "apps/v1", or "v1".
  std::string Path() const;        // "apis/apps/v1", or "api/v1".
};

struct ApiGroup {
  std::string name;  // Empty for the core group.
  // Never empty. The preferred version comes first: v2, v1, v1beta2, v1beta1, v1alpha1.
  std::vector<ApiGroupVersion> versions;
};

// Returns the kinds of `catalog`, and the few resources that are answered and not stored, such as
// bindings. The groups are sorted by name, so the core group comes first. This builds the schema of
// every kind, so keep the result.
std::vector<ApiGroup> ApiGroupsOf(const Catalog& catalog);

}  // namespace pinnace::api_server
