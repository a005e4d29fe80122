#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/catalog/catalog.h"
#include "libs/client/write.h"
#include "libs/object/kind.h"
#include "libs/object/object_key.h"

namespace pinnace::api_server::rest {

// What a method and a path ask for. After /api/VERSION or /apis/GROUP/VERSION, a path is
//
//   [watch/] [namespaces/NAMESPACE/] PLURAL [/NAME [/SUBRESOURCE]]
struct Route {
  enum class Verb {
    kGet,
    kList,  // RestFront turns a list into a watch if the query says so.
    kWatch,
    kCreate,
    kUpdate,
    kPatch,
    kDelete,
    kDeleteCollection,
    kBind,
    kEvict,
    kLog,
    kExec,
    kAttach,
    kPortForward,
  };

  Verb verb = Verb::kGet;
  const Kind* kind = nullptr;
  ObjectKey key;  // The name is empty for a collection, and the namespace for all namespaces.
  // The part of the object that is read or written. It is kNone for a subresource that has a verb
  // of its own, such as kBind.
  Subresource subresource = Subresource::kNone;
  const KindVersion* served = nullptr;  // The version of `kind` that the path names.
  // Keeps `served` alive if the kind is custom. So a long watch holds one definition, and not a
  // whole catalog.
  SharedCustomKind custom;

  // Returns the version to ask the registry for. It is empty for a built-in kind.
  std::string version() const { return custom != nullptr ? served->version : ""; }
};

// Returns the owner of a custom kind's version, or null for a built-in kind's.
inline SharedCustomKind SharedCustomKindOf(const KindVersion& served) {
  return served.custom != nullptr ? served.custom->shared_from_this() : nullptr;
}

// Returns the route among the kinds and subresources of `catalog`, whose built-in kinds must
// outlive the route. Fails with 404 for a path that names nothing, and 405 for a method that the
// path does not take.
absl::StatusOr<Route> FindRoute(const Catalog& catalog, absl::string_view method,
                                const std::vector<std::string>& path);

}  // namespace pinnace::api_server::rest
