#pragma once

#include <string>
#include <vector>

#include "libs/schema/schema.h"
#include "services/api-server/discovery/catalog.h"

// The HTTP requests that a group answers, in terms that suit either version of OpenAPI.
namespace pinnace::api_server {

struct ApiParameter {
  const char* name;
  const char* type;
  const char* description;
};

enum class Payload { kNone, kObject, kList, kPatch, kDeleteOptions, kStatus };

// How a verb of discovery is spoken in HTTP.
struct ApiVerb {
  const char* name;    // "update"
  const char* method;  // "put"
  const char* action;  // For x-kubernetes-action.
  const char* word;    // Begins the operation's id: "replace".
  bool names_object;   // Otherwise it is sent to the collection.
  Payload request;
  Payload reply;
  std::vector<const char*> codes;  // Of success.
  std::vector<ApiParameter> query;
};

struct ApiOperation {
  std::string path;  // "/api/v1/namespaces/{namespace}/pods/{name}/status"
  std::string id;    // "replaceCoreV1NamespacedPodStatus"
  std::string description;
  const ApiVerb* verb = nullptr;
  const Schema* object = nullptr;
};

std::vector<ApiOperation> OperationsOf(const ApiGroup& group);

// Those in braces.
std::vector<ApiParameter> PathParameters(const std::string& path);

}  // namespace pinnace::api_server
