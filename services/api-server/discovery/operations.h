#pragma once

#include <string>
#include <vector>

#include "services/api-server/discovery/api_groups.h"

// The HTTP requests that the API answers, in terms that suit either version of OpenAPI.
namespace pinnace::api_server {

struct ApiParameter {
  const char* name;
  const char* type;  // "string", "integer" or "boolean".
  const char* description;
};

// What the body of a request or of a reply holds.
enum class Payload { kNone, kObject, kList, kPatch, kDeleteOptions, kStatus };

// How one of discovery's verbs is expressed in HTTP. The examples are for "update".
struct ApiVerb {
  const char* name;       // "update"
  const char* method;     // "put"
  const char* action;     // The value of x-kubernetes-action: "put".
  const char* id_prefix;  // The first word of an operation's id: "replace".
  bool names_object;      // Whether the path names one object, and not the collection.
  Payload request;
  Payload reply;
  std::vector<const char*> success_codes;
  std::vector<ApiParameter> query;
};

struct ApiOperation {
  std::string path;  // "/api/v1/namespaces/{namespace}/pods/{name}/status"
  std::string id;    // "replaceCoreV1NamespacedPodStatus"
  std::string description;
  const ApiVerb* verb = nullptr;
  // The objects that the operation reads or writes.
  GroupVersionKind type;
  ApiBody body;
};

// Returns the operations on one resource of `group_version`, and on its subresources.
std::vector<ApiOperation> OperationsOf(const ApiGroupVersion& group_version,
                                       const ApiResource& resource);

// Returns the parameters that `path` has in braces.
std::vector<ApiParameter> PathParameters(const std::string& path);

}  // namespace pinnace::api_server
