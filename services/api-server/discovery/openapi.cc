#include "services/api-server/discovery/openapi.h"

#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/types/span.h>

#include "libs/base/version.h"
#include "libs/schema/message_schema.h"
#include "libs/text/json.h"
#include "pinnace/v1/meta.pb.h"
#include "pinnace/v1/status.pb.h"
#include "services/api-server/discovery/custom_schemas.h"
#include "services/api-server/discovery/definitions.h"
#include "services/api-server/discovery/gnostic.h"
#include "services/api-server/discovery/json_values.h"
#include "services/api-server/discovery/operations.h"

namespace pinnace::api_server {
namespace {

namespace json = boost::json;

std::vector<std::string> MediaTypesOf(Payload request, const ApiResource& resource) {
  const bool is_custom = resource.body.custom != nullptr;
  if (request != Payload::kPatch && is_custom) return {"application/json", "application/yaml"};
  if (request != Payload::kPatch) return {"*/*"};
  std::vector<std::string> types = {"application/json-patch+json", "application/merge-patch+json"};
  if (!is_custom) types.emplace_back("application/strategic-merge-patch+json");
  types.emplace_back("application/apply-patch+yaml");
  return types;
}

json::object DocumentInfo() { return {{"title", "Pinnace"}, {"version", kKubernetesVersion}}; }

json::object SecuritySchemes() {
  const json::object token = {{"type", "apiKey"}, {"name", "authorization"}, {"in", "header"}};
  return {{"BearerToken", token}};
}

// Describes the paths of resources. The schemas of messages that they refer to are added to a
// document's Definitions.
class PathWriter {
 public:
  explicit PathWriter(Definitions& definitions)
      : is_v2_(definitions.version() == OpenApiVersion::kV2), definitions_(definitions) {}

  json::object PathsOf(const ApiGroupVersion& group_version, const ApiResource& resource) {
    json::object paths;
    for (const ApiOperation& operation : OperationsOf(group_version, resource)) {
      Json& item = paths[operation.path];
      if (item.is_null()) {
        item = json::object{{"parameters", Parameters(PathParameters(operation.path), "path")}};
      }
      item.get_object()[operation.verb->method] = Operation(operation, resource);
    }
    return paths;
  }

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

  json::object Operation(const ApiOperation& operation, const ApiResource& resource) {
    const ApiVerb& verb = *operation.verb;
    json::object entry = {{"operationId", operation.id},
                          {"description", operation.description},
                          {"parameters", Parameters(verb.query, "query")},
                          {"responses", Responses(operation)},
                          {"x-kubernetes-action", verb.action},
                          {"x-kubernetes-group-version-kind", JsonOfType(operation.type)}};
    if (is_v2_) entry["produces"] = JsonStrings({"application/json"});
    if (verb.request != Payload::kNone) AddRequestBody(operation, resource, entry);
    return entry;
  }

  void AddRequestBody(const ApiOperation& operation, const ApiResource& resource,
                      json::object& entry) {
    const Payload payload = operation.verb->request;
    const json::object schema = Refer(payload, operation.body);
    const std::vector<std::string> types = MediaTypesOf(payload, resource);
    const bool required = payload != Payload::kDeleteOptions;
    if (is_v2_) {
      entry["consumes"] = JsonStrings(types);
      entry["parameters"].get_array().push_back(json::object{
          {"name", "body"}, {"in", "body"}, {"required", required}, {"schema", schema}});
    } else {
      entry["requestBody"] =
          json::object{{"required", required}, {"content", Content(types, schema)}};
    }
  }

  json::object Responses(const ApiOperation& operation) {
    const json::object schema = Refer(operation.verb->reply, operation.body);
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

  // Returns a reference to the schema of `payload`, in an operation on `body`.
  json::object Refer(Payload payload, const ApiBody& body) {
    const KindVersion* custom = body.custom;
    switch (payload) {
      case Payload::kList:
        if (custom != nullptr) return definitions_.Reference(CustomListName(*custom));
        return definitions_.ReferToList(*body.message);
      case Payload::kPatch:
        return definitions_.ReferToPatch();
      case Payload::kDeleteOptions:
        return definitions_.Refer(SchemaOf(*v1::DeleteOptions::descriptor()));
      case Payload::kStatus:
        return definitions_.Refer(SchemaOf(*v1::Status::descriptor()));
      default:
        if (custom != nullptr) return definitions_.Reference(CustomObjectName(*custom));
        return definitions_.Refer(*body.message);
    }
  }

  const bool is_v2_;
  Definitions& definitions_;
};

// Appends the members of `object` to `text`, which holds earlier members and no braces.
void AppendJsonMembers(const json::object& object, std::string& text) {
  for (const auto& member : object) {
    if (!text.empty()) text += ',';
    AppendJsonString(View(member.key()), text);
    absl::StrAppend(&text, ":", WriteJson(member.value()));
  }
}

// The paths and the named schemas of one document. They are encoded one resource at a time, because
// a tree of all custom kinds could take hundreds of megabytes.
class DocumentParts {
 public:
  using AppendMembers = void (*)(const json::object&, std::string&);

  DocumentParts(OpenApiVersion version, AppendMembers append_paths, AppendMembers append_schemas)
      : append_paths_(append_paths), append_schemas_(append_schemas), definitions_(version) {}

  void Add(const ApiGroupVersion& group_version) {
    for (const ApiResource& resource : group_version.resources) {
      append_paths_(PathWriter(definitions_).PathsOf(group_version, resource), paths_);
      if (resource.body.custom != nullptr) AddCustomSchemas(*resource.body.custom);
    }
  }

  void Add(absl::Span<const ApiGroup> groups) {
    for (const ApiGroup& group : groups) {
      for (const ApiGroupVersion& group_version : group.versions) Add(group_version);
    }
  }

  const std::string& paths() const { return paths_; }

  // Call this once, after the last Add().
  std::string TakeSchemas() {
    append_schemas_(definitions_.all(), schemas_);
    return std::move(schemas_);
  }

 private:
  void AddCustomSchemas(const KindVersion& served) {
    json::object schemas = DescribeCustomKind(served, definitions_);
    // The group core.api.k8s.io could give a kind the name of a built-in schema.
    for (const std::string& name : {CustomObjectName(served), CustomListName(served)}) {
      if (definitions_.all().contains(name)) schemas.erase(name);
    }
    append_schemas_(schemas, schemas_);
  }

  const AppendMembers append_paths_;
  const AppendMembers append_schemas_;
  Definitions definitions_;
  std::string paths_;
  std::string schemas_;
};

}  // namespace

std::string OpenApiV3Json(const ApiGroupVersion& group_version) {
  DocumentParts parts(OpenApiVersion::kV3, AppendJsonMembers, AppendJsonMembers);
  parts.Add(group_version);
  return absl::StrCat(R"({"openapi":"3.0.0","info":)", WriteJson(DocumentInfo()),  //
                      R"(,"paths":{)", parts.paths(),                              //
                      R"(},"components":{"schemas":{)", parts.TakeSchemas(),       //
                      R"(},"securitySchemes":)", WriteJson(SecuritySchemes()), "}}");
}

std::string OpenApiV2Json(absl::Span<const ApiGroup> groups) {
  DocumentParts parts(OpenApiVersion::kV2, AppendJsonMembers, AppendJsonMembers);
  parts.Add(groups);
  return absl::StrCat(R"({"swagger":"2.0","info":)", WriteJson(DocumentInfo()),  //
                      R"(,"paths":{)", parts.paths(),                            //
                      R"(},"definitions":{)", parts.TakeSchemas(),               //
                      R"(},"securityDefinitions":)", WriteJson(SecuritySchemes()), "}");
}

std::string OpenApiV2Protobuf(absl::Span<const ApiGroup> groups) {
  DocumentParts parts(OpenApiVersion::kV2, AppendGnosticPaths, AppendGnosticSchemas);
  parts.Add(groups);
  return GnosticDocument(DocumentInfo(), parts.paths(), parts.TakeSchemas());
}

}  // namespace pinnace::api_server
