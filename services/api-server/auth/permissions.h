#pragma once

#include <string>
#include <vector>

#include <absl/strings/string_view.h>

#include "libs/catalog/catalog.h"
#include "libs/client/identity.h"

// Describes the table of grants.h in the words of the Kubernetes API.
namespace pinnace::api_server {

// A part of what a caller may do.
struct Permission {
  const Kind* kind = nullptr;  // Null if the caller may do anything at all.
  absl::string_view subresource;
  std::vector<std::string> verbs;
  absl::string_view ns;            // The only namespace, or empty for any.
  std::vector<std::string> names;  // The only objects, or empty for any.
  bool needs_name = false;         // Whether a request for a whole collection is excluded.
  absl::string_view proviso;       // A limit that the other fields cannot express, in words.
};

// Returns all that the caller may do to the kinds and subresources of `catalog`, which must outlive
// the result.
std::vector<Permission> PermissionsOf(const Identity& caller, const Catalog& catalog);

}  // namespace pinnace::api_server
