#include "services/api-server/rest/route.h"

#include <initializer_list>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/types/span.h>

#include "libs/object/errors.h"

namespace pinnace::api_server::rest {
namespace {

using PathSegments = absl::Span<const std::string>;

// The verb that an HTTP method stands for on some path.
struct MethodVerb {
  absl::string_view method;
  Route::Verb verb;
};

// A verb that a SubresourceRow may list, with its HTTP method and the Route::Verb that serves it.
struct SubresourceVerb {
  absl::string_view name;
  absl::string_view method;
  Route::Verb verb;
};
constexpr SubresourceVerb kSubresourceVerbs[] = {
    {"get", "GET", Route::Verb::kGet},
    {"create", "POST", Route::Verb::kCreate},
    {"update", "PUT", Route::Verb::kUpdate},
    {"patch", "PATCH", Route::Verb::kPatch},
};

absl::Status NoSuchPathError() {
  return absl::NotFoundError("the server could not find the requested resource");
}

absl::Status NoSuchMethodError() {
  return absl::UnimplementedError(
      "the server does not allow this method on the requested resource");
}

// Returns `route` with the verb that `method` stands for among `allowed`.
absl::StatusOr<Route> WithVerb(Route route, absl::string_view method,
                               std::initializer_list<MethodVerb> allowed) {
  for (const MethodVerb& candidate : allowed) {
    if (candidate.method != method) continue;
    route.verb = candidate.verb;
    return route;
  }
  return NoSuchMethodError();
}

absl::StatusOr<Route> CollectionRoute(const Route& route, absl::string_view method) {
  using Verb = Route::Verb;
  const bool spans_namespaces = route.kind->namespaced && route.key.ns.empty();
  if (spans_namespaces && route.custom != nullptr && method != "GET") return NoSuchPathError();
  if (spans_namespaces) return WithVerb(route, method, {{"GET", Verb::kList}});
  // As in Kubernetes, namespaces cannot be deleted all at once.
  if (route.kind == &kinds::kNamespace) {
    return WithVerb(route, method, {{"GET", Verb::kList}, {"POST", Verb::kCreate}});
  }
  return WithVerb(
      route, method,
      {{"GET", Verb::kList}, {"POST", Verb::kCreate}, {"DELETE", Verb::kDeleteCollection}});
}

// Returns the verb of the subresource's handler. `object_verb` is the one for a part of the object.
Route::Verb VerbOfHandler(SubresourceRow::Handler handler, Route::Verb object_verb) {
  switch (handler) {
    case SubresourceRow::Handler::kObject:
      return object_verb;
    case SubresourceRow::Handler::kBind:
      return Route::Verb::kBind;
    case SubresourceRow::Handler::kEvict:
      return Route::Verb::kEvict;
    case SubresourceRow::Handler::kLog:
      return Route::Verb::kLog;
    case SubresourceRow::Handler::kExec:
      return Route::Verb::kExec;
    case SubresourceRow::Handler::kAttach:
      return Route::Verb::kAttach;
    case SubresourceRow::Handler::kPortForward:
      return Route::Verb::kPortForward;
  }
  return object_verb;
}

absl::StatusOr<Route> SubresourceRoute(Route route, absl::string_view method,
                                       absl::string_view name) {
  const SubresourceRow* row = route.served->FindSubresource(name);
  if (row == nullptr && route.custom != nullptr) return NotFoundError(*route.kind, route.key.name);
  if (row == nullptr) return NoSuchPathError();
  if (row->handler == SubresourceRow::Handler::kObject) {
    // A part of an object cannot be created. Only a handler of its own can take a POST.
    if (method == "POST") return NoSuchMethodError();
    route.subresource = Subresource(row->name);
  }
  for (const SubresourceVerb& candidate : kSubresourceVerbs) {
    if (candidate.method != method || !row->HasVerb(candidate.name)) continue;
    route.verb = VerbOfHandler(row->handler, candidate.verb);
    return route;
  }
  return NoSuchMethodError();
}

// The kinds that one version of one API group serves.
struct ApiVersionInPath {
  // Returns the kind with that plural, or null.
  const KindVersion* Find(absl::string_view plural) const {
    const KindVersion* served = catalog.Find(GroupVersion(group, version), plural);
    // A segment may hold an escaped slash, which must not pass for the one after a group.
    return served != nullptr && served->kind.group == group ? served : nullptr;
  }

  const Catalog& catalog;
  absl::string_view group;
  absl::string_view version;
};

// Whether `path` begins with namespaces/NAMESPACE/PLURAL, and not with a subresource of a
// Namespace.
bool StartsInsideNamespace(const ApiVersionInPath& api, PathSegments path) {
  if (path.size() < 3 || path[0] != "namespaces") return false;
  const KindVersion* namespaces = api.Find("namespaces");
  return namespaces == nullptr || namespaces->FindSubresource(path[2]) == nullptr;
}

// Finds the route of `path`, which is what follows the version.
absl::StatusOr<Route> RouteInVersion(const ApiVersionInPath& api, absl::string_view method,
                                     PathSegments path) {
  using Verb = Route::Verb;
  const bool is_watch = !path.empty() && path.front() == "watch";
  if (is_watch) path.remove_prefix(1);
  Route route;
  const bool in_namespace = StartsInsideNamespace(api, path);
  if (in_namespace) {
    route.key.ns = path[1];
    path.remove_prefix(2);
  }
  // What is left is PLURAL [/NAME [/SUBRESOURCE]], and a subresource cannot be watched.
  const size_t max_segments = is_watch ? 2 : 3;
  if (path.empty() || path.size() > max_segments) return NoSuchPathError();
  const bool has_name = path.size() > 1;

  // Posting to bindings is the older way to say pods/NAME/binding. The body names the pod.
  const bool is_binding =
      api.group.empty() && in_namespace && !is_watch && !has_name && path[0] == "bindings";
  route.served = is_binding ? api.Find("pods") : api.Find(path[0]);
  if (route.served == nullptr) return NoSuchPathError();
  route.kind = &route.served->kind;
  route.custom = SharedCustomKindOf(*route.served);
  if (is_binding) return SubresourceRoute(route, method, Subresource::kBinding.name());

  if (in_namespace && !route.kind->namespaced) return NoSuchPathError();
  if (has_name && route.kind->namespaced && !in_namespace) return NoSuchPathError();
  if (has_name) route.key.name = path[1];

  if (is_watch) return WithVerb(route, method, {{"GET", Verb::kWatch}});
  if (!has_name) return CollectionRoute(route, method);
  if (path.size() == 3) return SubresourceRoute(route, method, path[2]);
  return WithVerb(route, method,
                  {{"GET", Verb::kGet},
                   {"PUT", Verb::kUpdate},
                   {"PATCH", Verb::kPatch},
                   {"DELETE", Verb::kDelete}});
}

}  // namespace

absl::StatusOr<Route> FindRoute(const Catalog& catalog, absl::string_view method,
                                const std::vector<std::string>& path) {
  PathSegments segments = path;
  // A final slash means nothing. Any other empty segment could only widen the request.
  if (!segments.empty() && segments.back().empty()) segments.remove_suffix(1);
  if (absl::c_linear_search(segments, "")) return NoSuchPathError();

  if (segments.size() >= 2 && segments[0] == "api") {
    const ApiVersionInPath core{.catalog = catalog, .group = "", .version = segments[1]};
    return RouteInVersion(core, method, segments.subspan(2));
  }
  if (segments.size() >= 3 && segments[0] == "apis") {
    const ApiVersionInPath named{.catalog = catalog, .group = segments[1], .version = segments[2]};
    return RouteInVersion(named, method, segments.subspan(3));
  }
  return NoSuchPathError();
}

}  // namespace pinnace::api_server::rest
