#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/client/client.h"
#include "libs/client/identity.h"
#include "services/api-server/registry/write_context.h"

// What each built-in role may do. An administrator may do anything and an anonymous caller nothing;
// the components have the grants listed in roles.cc.
namespace pinnace::api_server {

// Unauthenticated for an anonymous caller. The checks below begin with it.
absl::Status CheckAuthenticated(const Identity& caller);

// `object` is what has that key, or null.
absl::Status AuthorizeGet(const Identity& caller, const Kind& kind, const ObjectKey& key,
                          const ObjectPtr& object);

// For a list or a watch. An agent's selection that names no nodes is narrowed to its own.
absl::Status AuthorizeSelection(const Identity& caller, Selection& selection);

absl::Status AuthorizeWrite(const Identity& caller, const WriteContext& context);

// Refuses what shows only in the result: an update that creates an object without the right to, and
// an agent's status write that also changes a pod's labels,
// annotations or finalizers.
absl::Status AuthorizePlan(const Identity& caller, const WriteContext& context,
                           const WritePlan& plan);

// A part of what a caller may do, in the words of the Kubernetes API.
struct Permission {
  const Kind* kind = nullptr;  // Null for anything at all.
  absl::string_view subresource;
  std::vector<std::string> verbs;
  absl::string_view ns;            // Empty for any.
  std::vector<std::string> names;  // Empty for any.
  bool needs_name = false;         // Not for a whole collection.
  absl::string_view proviso;       // A further limit, in words.
};

// All that the checks above let the caller do.
std::vector<Permission> PermissionsOf(const Identity& caller);

}  // namespace pinnace::api_server
