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

// Returns the verbs that have operations. A watch is a list with a parameter, and so has no row.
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
  return {
      {.name = "get",
       .method = "get",
       .action = "get",
       .id_prefix = "read",
       .names_object = true,
       .request = kNone,
       .reply = kObject,
       .success_codes = {"200"}},
      {.name = "list",
       .method = "get",
       .action = "list",
       .id_prefix = "list",
       .names_object = false,
       .request = kNone,
       .reply = kList,
       .success_codes = {"200"},
       .query = Joined({selecting, listing})},
      {.name = "create",
       .method = "post",
       .action = "post",
       .id_prefix = "create",
       .names_object = false,
       .request = kObject,
       .reply = kObject,
       .success_codes = {"201"},
       .query = Joined({dry_run, writing})},
      {.name = "update",
       .method = "put",
       .action = "put",
       .id_prefix = "replace",
       .names_object = true,
       .request = kObject,
       .reply = kObject,
       .success_codes = {"200", "201"},
       .query = Joined({dry_run, writing})},
      {.name = "patch",
       .method = "patch",
       .action = "patch",
       .id_prefix = "patch",
       .names_object = true,
       .request = kPatch,
       .reply = kObject,
       .success_codes = {"200", "201"},
       .query = Joined({dry_run, writing, force})},
      {.name = "delete",
       .method = "delete",
       .action = "delete",
       .id_prefix = "delete",
       .names_object = true,
       .request = kDeleteOptions,
       .reply = kStatus,
       .success_codes = {"200", "202"},
       .query = Joined({dry_run, deleting})},
      {.name = "deletecollection",
       .method = "delete",
       .action = "deletecollection",
       .id_prefix = "delete",
       .names_object = false,
       .request = kDeleteOptions,
       .reply = kStatus,
       .success_codes = {"200"},
       .query = Joined({dry_run, selecting, deleting})},
  };
}

std::string Capitalized(absl::string_view word) {
  return absl::StrCat(absl::AsciiStrToUpper(word.substr(0, 1)), word.substr(1));
}

// Returns the part of an operation's id that names the API: "CoordinationV1" for
// coordination.k8s.io/v1.
std::string IdOf(const ApiGroupVersion& group_version) {
  const absl::string_view group = group_version.group;
  std::string id = group.empty() ? "Core" : "";
  for (absl::string_view word : absl::StrSplit(absl::StripSuffix(group, ".k8s.io"),
                                               absl::ByAnyChar(".-"), absl::SkipEmpty())) {
    id += Capitalized(word);
  }
  return id + Capitalized(group_version.version);
}

// Adds the operations that `verb` has on `resource` and on its subresources.
void AddOperations(const ApiGroupVersion& group_version, const ApiResource& resource,
                   const ApiVerb& verb, std::vector<ApiOperation>& operations) {
  const absl::string_view verb_name = verb.name;
  const std::string& kind = resource.type.kind;
  const std::string collection_path =
      absl::StrCat("/", group_version.Path(),
                   resource.namespaced ? "/namespaces/{namespace}/" : "/", resource.plural);
  const std::string object_path = absl::StrCat(collection_path, "/{name}");
  const std::string id = absl::StrCat(verb.id_prefix, IdOf(group_version),
                                      verb_name == "deletecollection" ? "Collection" : "",
                                      resource.namespaced ? "Namespaced" : "", kind);
  const std::string action = Capitalized(verb.id_prefix);

  if (absl::c_linear_search(resource.verbs, verb_name)) {
    const bool is_about_one = verb.names_object || verb_name == "create";
    operations.push_back(
        {.path = verb.names_object ? object_path : collection_path,
         .id = id,
         .description = absl::StrCat(action, is_about_one ? " one " : " each selected ", kind, "."),
         .verb = &verb,
         .type = resource.type,
         .body = resource.body});
    if (verb_name == "list" && resource.namespaced) {
      operations.push_back(
          {.path = absl::StrCat("/", group_version.Path(), "/", resource.plural),
           .id = absl::StrCat("list", IdOf(group_version), kind, "ForAllNamespaces"),
           .description = absl::StrCat("List each selected ", kind, ", in any namespace."),
           .verb = &verb,
           .type = resource.type,
           .body = resource.body});
    }
  }
  for (const ApiSubresource& subresource : resource.subresources) {
    if (subresource.body.carries_bytes() || !absl::c_linear_search(subresource.verbs, verb_name)) {
      continue;
    }
    operations.push_back(
        {.path = absl::StrCat(object_path, "/", subresource.name),
         .id = id + Capitalized(subresource.name),
         .description = absl::StrCat(action, " the ", subresource.name, " of one ", kind, "."),
         .verb = &verb,
         .type = subresource.type,
         .body = subresource.body});
  }
}

}  // namespace

std::vector<ApiOperation> OperationsOf(const ApiGroupVersion& group_version,
                                       const ApiResource& resource) {
  static const auto* const verbs = new std::vector<ApiVerb>(BuildVerbs());
  std::vector<ApiOperation> operations;
  for (const ApiVerb& verb : *verbs) AddOperations(group_version, resource, verb, operations);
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
