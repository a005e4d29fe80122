#include "services/api-server/discovery/openapi.h"

#include <string>
#include <utility>
#include <vector>

#include <absl/types/span.h>

#include "libs/base/version.h"
#include "libs/schema/message_schema.h"
#include "pinnace/v1/meta.pb.h"
#include "pinnace/v1/status.pb.h"
#include "services/api-server/discovery/definitions.h"
#include "services/api-server/discovery/json_values.h"
#include "services/api-server/discovery/operations.h"

namespace pinnace::api_server {
namespace {

namespace json = boost::json;

std::vector<std::string> MediaTypesOf(Payload request) {
  if (request != Payload::kPatch) return {"*/*"};
  return {"application/json-patch+json", "application/merge-patch+json",
          "application/strategic-merge-patch+json", "application/apply-patch+yaml"};
}

json::object DocumentInfo() { return {{"title", "Pinnace"}, {"version", kKubernetesVersion}}; }

json::object SecuritySchemes() {
  const json::object token = {{"type", "apiKey"}, {"name", "authorization"}, {"in", "header"}};
  return {{"BearerToken", token}};
}

// Writes the paths of one document, and collects the schemas that they refer to.
class PathWriter {
 public:
  explicit PathWriter(OpenApiVersion version)
      : is_v2_(version == OpenApiVersion::kV2), definitions_(version) {}

  void AddPathsOf(const ApiGroupVersion& group_version) {
    for (const ApiOperation& operation : OperationsOf(group_version)) {
      Json& item = paths_[operation.path];
      if (item.is_null()) {
        item = json::object{{"parameters", Parameters(PathParameters(operation.path), "path")}};
      }
      item.get_object()[operation.verb->method] = Operation(operation);
    }
  }

  json::object TakePaths() { return std::move(paths_); }

  const json::object& definitions() const { return definitions_.all(); }

 private:
  // `location` is "path" or "query".
  json::array Parameters(const std::vector<ApiParameter>& parameters,
                         const std::string& location) const {
    json::array list;
    for (const ApiParameter& parameter : parameters) {
      json::object entry = {
          {"name", parameter.name}, {"in", location}, {"description", parameter.description}};
      if (location == "path") entry["required"] = true;
      if (is_v2_) {
        entry["type"] = parameter.type;
      } else {
        entry["schema"] = json::object{{"type", parameter.type}};
      }
      list.push_back(std::move(entry));
    }
    return list;
  }

  json::object Operation(const ApiOperation& operation) {
    const ApiVerb& verb = *operation.verb;
    json::object entry = {{"operationId", operation.id},
                          {"description", operation.description},
                          {"parameters", Parameters(verb.query, "query")},
                          {"responses", Responses(operation)},
                          {"x-kubernetes-action", verb.action},
                          {"x-kubernetes-group-version-kind", JsonOfType(operation.type)}};
    if (is_v2_) entry["produces"] = JsonStrings({"application/json"});
    if (verb.request != Payload::kNone) AddRequestBody(operation, entry);
    return entry;
  }

  void AddRequestBody(const ApiOperation& operation, json::object& entry) {
    const Payload payload = operation.verb->request;
    const json::object schema = Refer(payload, *operation.schema);
    const bool required = payload != Payload::kDeleteOptions;
    if (is_v2_) {
      entry["consumes"] = JsonStrings(MediaTypesOf(payload));
      entry["parameters"].get_array().push_back(json::object{
          {"name", "body"}, {"in", "body"}, {"required", required}, {"schema", schema}});
    } else {
      entry["requestBody"] =
          json::object{{"required", required}, {"content", Content(MediaTypesOf(payload), schema)}};
    }
  }

  json::object Responses(const ApiOperation& operation) {
    const json::object schema = Refer(operation.verb->reply, *operation.schema);
    json::object success = {{"description", "Success"}};
    if (is_v2_) {
      success["schema"] = schema;
    } else {
      success["content"] = Content({"application/json"}, schema);
    }
    json::object responses;
    for (const char* code : operation.verb->success_codes) responses[code] = success;
    responses["401"] = json::object{{"description", "Unauthorized"}};
    return responses;
  }

  static json::object Content(const std::vector<std::string>& types, const json::object& schema) {
    json::object content;
    for (const std::string& type : types) content[type] = json::object{{"schema", schema}};
    return content;
  }

  // Returns a reference to the schema of `payload`, in an operation on objects of the schema
  // `object`.
  json::object Refer(Payload payload, const Schema& object) {
    switch (payload) {
      case Payload::kList:
        return definitions_.ReferToList(object);
      case Payload::kPatch:
        return definitions_.ReferToPatch();
      case Payload::kDeleteOptions:
        return definitions_.Refer(SchemaOf(*v1::DeleteOptions::descriptor()));
      case Payload::kStatus:
        return definitions_.Refer(SchemaOf(*v1::Status::descriptor()));
      default:
        return definitions_.Refer(object);
    }
  }

  const bool is_v2_;
  json::object paths_;
  Definitions definitions_;
};

}  // namespace

Json DescribeInOpenApiV3(const ApiGroupVersion& group_version) {
  PathWriter writer(OpenApiVersion::kV3);
  writer.AddPathsOf(group_version);
  json::object document = {{"openapi", "3.0.0"}, {"info", DocumentInfo()}};
  document["paths"] = writer.TakePaths();
  document["components"] =
      json::object{{"schemas", writer.definitions()}, {"securitySchemes", SecuritySchemes()}};
  return document;
}

Json DescribeInOpenApiV2(absl::Span<const ApiGroup> groups) {
  PathWriter writer(OpenApiVersion::kV2);
  for (const ApiGroup& group : groups) {
    for (const ApiGroupVersion& group_version : group.versions) writer.AddPathsOf(group_version);
  }
  json::object document = {{"swagger", "2.0"}, {"info", DocumentInfo()}};
  document["paths"] = writer.TakePaths();
  document["definitions"] = writer.definitions();
  document["securityDefinitions"] = SecuritySchemes();
  return document;
}

}  // namespace pinnace::api_server
