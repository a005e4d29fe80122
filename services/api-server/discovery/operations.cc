#include "services/api-server/discovery/operations.h"

#include <initializer_list>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

namespace pinnace::api_server {
namespace {

using Query = std::vector<ApiParameter>;

Query Joined(std::initializer_list<Query> parts) {
  Query all;
  for (const Query& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

// A watch is a list with a parameter, and so has no row.
std::vector<ApiVerb> BuildVerbs() {
  const Query dry_run = {{"dryRun", "string", "All checks the request and stores nothing."}};
  const Query selecting = {
      {"fieldSelector", "string", "Only objects whose fields match, as in spec.nodeName=node-1."},
      {"labelSelector", "string", "Only objects whose labels match, as in app=web."},
  };
  const Query listing = {
      {"allowWatchBookmarks", "boolean", "Lets a watch report its progress in BOOKMARK events."},
      {"continue", "string", "The token of the page before."},
      {"limit", "integer", "The most objects in one page."},
      {"resourceVersion", "string", "The version to read at, or to watch from."},
      {"resourceVersionMatch", "string", "How resourceVersion is meant: Exact or NotOlderThan."},
      {"sendInitialEvents", "boolean", "Begins a watch with the objects that exist."},
      {"timeoutSeconds", "integer", "Ends a watch after this long."},
      {"watch", "boolean", "Streams changes instead of returning a list."},
  };
  const Query writing = {
      {"fieldManager", "string", "Who is to own the fields written. An apply must give it."},
      {"fieldValidation", "string", "For unknown or repeated fields: Ignore, Warn or Strict."},
  };
  const Query force = {{"force", "boolean", "Lets an apply take fields from other managers."}};
  const Query deleting = {
      {"gracePeriodSeconds", "integer", "How long the object has to shut down."},
      {"orphanDependents", "boolean", "Deprecated in favour of propagationPolicy."},
      {"propagationPolicy", "string", "For dependents: Background, Foreground or Orphan."},
  };
  using enum Payload;
  // clang-format off
  return {
      {"get", "get", "get", "read", true, kNone, kObject, {"200"}, {}},
      {"list", "get", "list", "list", false, kNone, kList, {"200"}, Joined({selecting, listing})},
      {"create", "post", "post", "create", false, kObject, kObject, {"201"},
       Joined({dry_run, writing})},
      {"update", "put", "put", "replace", true, kObject, kObject, {"200", "201"},
       Joined({dry_run, writing})},
      {"patch", "patch", "patch", "patch", true, kPatch, kObject, {"200", "201"},
       Joined({dry_run, writing, force})},
      {"delete", "delete", "delete", "delete", true, kDeleteOptions, kStatus, {"200", "202"},
       Joined({dry_run, deleting})},
      {"deletecollection", "delete", "deletecollection", "delete", false, kDeleteOptions, kStatus,
       {"200"}, Joined({dry_run, selecting, deleting})},
  };
  // clang-format on
}

std::string Capitalized(absl::string_view word) {
  return absl::StrCat(absl::AsciiStrToUpper(word.substr(0, 1)), word.substr(1));
}

// "coordination.k8s.io" gives "CoordinationV1".
std::string IdOf(const ApiGroup& group) {
  if (group.name.empty()) return "CoreV1";
  std::string id;
  for (absl::string_view word : absl::StrSplit(absl::StripSuffix(group.name, ".k8s.io"), '.')) {
    id += Capitalized(word);
  }
  return id + "V1";
}

void AddOperations(const ApiGroup& group, const ApiResource& resource, const ApiVerb& verb,
                   std::vector<ApiOperation>& operations) {
  const absl::string_view name = verb.name;
  const std::string& kind = resource.body->name();
  const std::string collection = absl::StrCat(
      "/", group.Path(), resource.namespaced ? "/namespaces/{namespace}/" : "/", resource.plural);
  const std::string object = absl::StrCat(collection, "/{name}");
  const std::string id =
      absl::StrCat(verb.word, IdOf(group), name == "deletecollection" ? "Collection" : "",
                   resource.namespaced ? "Namespaced" : "", kind);
  const std::string action = Capitalized(verb.word);

  if (absl::c_linear_search(resource.verbs, name)) {
    const bool one = verb.names_object || name == "create";
    operations.push_back({verb.names_object ? object : collection, id,
                          absl::StrCat(action, one ? " one " : " each selected ", kind, "."), &verb,
                          resource.body});
    if (name == "list" && resource.namespaced) {
      operations.push_back({absl::StrCat("/", group.Path(), "/", resource.plural),
                            absl::StrCat("list", IdOf(group), kind, "ForAllNamespaces"),
                            absl::StrCat("List each selected ", kind, ", in any namespace."), &verb,
                            resource.body});
    }
  }
  for (const ApiSubresource& part : resource.subresources) {
    if (!part.stream_kind.empty() || !absl::c_linear_search(part.verbs, name)) continue;
    operations.push_back({absl::StrCat(object, "/", part.name), id + Capitalized(part.name),
                          absl::StrCat(action, " the ", part.name, " of one ", kind, "."), &verb,
                          part.body});
  }
}

}  // namespace

std::vector<ApiOperation> OperationsOf(const ApiGroup& group) {
  static const auto* const verbs = new std::vector<ApiVerb>(BuildVerbs());
  std::vector<ApiOperation> operations;
  for (const ApiResource& resource : group.resources) {
    for (const ApiVerb& verb : *verbs) AddOperations(group, resource, verb, operations);
  }
  return operations;
}

std::vector<ApiParameter> PathParameters(const std::string& path) {
  Query parameters;
  if (absl::StrContains(path, "{name}")) {
    parameters.push_back({"name", "string", "The object's name."});
  }
  if (absl::StrContains(path, "{namespace}")) {
    parameters.push_back({"namespace", "string", "The namespace."});
  }
  return parameters;
}

}  // namespace pinnace::api_server
