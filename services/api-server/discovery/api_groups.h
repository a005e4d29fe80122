#pragma once

#include <optional>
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

// What a request and its reply carry: a message, or a custom object. Both pointers are null for a
// subresource that carries bytes, as "exec" does, and OpenAPI leaves that out.
struct ApiBody {
  const Schema* message = nullptr;
  const KindVersion* custom = nullptr;

  bool carries_bytes() const { return message == nullptr && custom == nullptr; }
};

struct ApiSubresource {
  std::string name;       // "scale"
  GroupVersionKind type;  // The type that discovery names.
  ApiBody body;
  std::vector<std::string> verbs;
};

struct ApiResource {
  std::string plural;
  std::string singular;
  GroupVersionKind type;
  ApiBody body;
  std::string storage_version;  // Empty if the resource is not stored.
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
  bool has_built_in_kinds = false;
  // Never empty. The preferred version comes first: v2, v1, v1beta2, v1beta1, v1alpha1.
  std::vector<ApiGroupVersion> versions;
};

// Returns the kinds of `catalog`, and the few resources that are answered and not stored, such as
// bindings. The core group comes first, then the other built-in groups, and then the custom ones,
// each by name: kubectl takes an ambiguous name for the first kind that has it.
//
// The result points into `catalog`. No schema of a custom kind is read.
std::vector<ApiGroup> ApiGroupsOf(const Catalog& catalog);

// Returns one of ApiGroupsOf(), without the cost of the others.
std::optional<ApiGroup> FindApiGroup(const Catalog& catalog, absl::string_view name);

}  // namespace pinnace::api_server
