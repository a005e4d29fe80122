#include "services/api-server/rest/route.h"

#include <initializer_list>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/types/span.h>

#include "libs/kinds/built_in.h"
#include "libs/object/kind_set.h"
#include "libs/views/scale.h"

namespace pinnace::api_server::rest {
namespace {

using Segments = absl::Span<const std::string>;
using Verb = Route::Verb;

absl::Status NoSuchPathError() {
  return absl::NotFoundError("the server could not find the requested resource");
}

// Removes the first segment if it is `word`.
bool Consume(Segments& path, absl::string_view word) {
  if (path.empty() || path.front() != word) return false;
  path.remove_prefix(1);
  return true;
}

const Kind* KindAt(absl::string_view group, absl::string_view plural) {
  for (const Kind* kind : BuiltInKinds()) {
    if (kind->group == group && kind->plural == plural) return kind;
  }
  return nullptr;
}

// `route`, with the verb that `method` stands for there.
absl::StatusOr<Route> WithVerb(Route route, absl::string_view method,
                               std::initializer_list<std::pair<absl::string_view, Verb>> verbs) {
  for (const auto& [allowed, verb] : verbs) {
    if (method != allowed) continue;
    route.verb = verb;
    return route;
  }
  return absl::UnimplementedError(
      "the server does not allow this method on the requested resource");
}

absl::StatusOr<Route> CollectionRoute(const Route& route, absl::string_view method) {
  if (route.kind->namespaced && route.key.ns.empty()) {
    return WithVerb(route, method, {{"GET", Verb::kList}});
  }
  if (route.kind == &kinds::kNamespace) {
    return WithVerb(route, method, {{"GET", Verb::kList}, {"POST", Verb::kCreate}});
  }
  return WithVerb(
      route, method,
      {{"GET", Verb::kList}, {"POST", Verb::kCreate}, {"DELETE", Verb::kDeleteCollection}});
}

absl::StatusOr<Route> SubresourceRoute(Route route, absl::string_view method,
                                       absl::string_view name) {
  const Kind& kind = *route.kind;
  if ((name == "status" && BuiltInCatalog().StorageVersionOf(kind).HasStatusSubresource()) ||
      (name == "scale" && IsScalable(kind))) {
    route.subresource = name == "status" ? Subresource::kStatus : Subresource::kScale;
    return WithVerb(route, method,
                    {{"GET", Verb::kGet}, {"PUT", Verb::kUpdate}, {"PATCH", Verb::kPatch}});
  }
  if (name == "finalize" && &kind == &kinds::kNamespace) {
    route.subresource = Subresource::kFinalize;
    return WithVerb(route, method, {{"PUT", Verb::kUpdate}});
  }
  if (&kind != &kinds::kPod) return NoSuchPathError();
  if (name == "binding") return WithVerb(route, method, {{"POST", Verb::kBind}});
  if (name == "eviction") return WithVerb(route, method, {{"POST", Verb::kEvict}});
  if (name == "log") return WithVerb(route, method, {{"GET", Verb::kLog}});
  const auto upgrading = [&](Verb verb) {
    return WithVerb(route, method, {{"GET", verb}, {"POST", verb}});
  };
  if (name == "exec") return upgrading(Verb::kExec);
  if (name == "attach") return upgrading(Verb::kAttach);
  if (name == "portforward") return upgrading(Verb::kPortForward);
  return NoSuchPathError();
}

// `path` is what follows the version.
absl::StatusOr<Route> RouteInGroup(absl::string_view method, absl::string_view group,
                                   Segments path) {
  const bool watch = Consume(path, "watch");
  Route route;
  if (path.size() > 2 && path[0] == "namespaces" && path[2] != "status" && path[2] != "finalize") {
    route.key.ns = path[1];
    path.remove_prefix(2);
  }
  if (path.empty() || path.size() > (watch ? 2 : 3)) return NoSuchPathError();
  const bool in_namespace = !route.key.ns.empty();
  if (group.empty() && in_namespace && !watch && path.size() == 1 && path[0] == "bindings") {
    route.kind = &kinds::kPod;
    return WithVerb(route, method, {{"POST", Verb::kBind}});
  }

  route.kind = KindAt(group, path[0]);
  if (route.kind == nullptr) return NoSuchPathError();
  if (path.size() > 1) route.key.name = path[1];
  if (route.kind->namespaced ? !in_namespace && path.size() > 1 : in_namespace) {
    return NoSuchPathError();
  }
  if (watch) return WithVerb(route, method, {{"GET", Verb::kWatch}});
  if (path.size() == 1) return CollectionRoute(route, method);
  if (path.size() == 3) return SubresourceRoute(route, method, path[2]);
  return WithVerb(route, method,
                  {{"GET", Verb::kGet},
                   {"PUT", Verb::kUpdate},
                   {"PATCH", Verb::kPatch},
                   {"DELETE", Verb::kDelete}});
}

}  // namespace

absl::StatusOr<Route> FindRoute(absl::string_view method, const std::vector<std::string>& path) {
  Segments rest = path;
  if (!rest.empty() && rest.back().empty()) rest.remove_suffix(1);
  if (absl::c_linear_search(rest, "")) return NoSuchPathError();

  absl::string_view group;
  if (rest.size() > 1 && rest[0] == "apis") {
    group = rest[1];
    rest.remove_prefix(2);
  } else if (!Consume(rest, "api")) {
    return NoSuchPathError();
  }
  if (!Consume(rest, "v1")) return NoSuchPathError();
  return RouteInGroup(method, group, rest);
}

}  // namespace pinnace::api_server::rest
