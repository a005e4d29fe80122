#include "services/api-server/discovery/catalog.h"

#include <algorithm>
#include <map>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/kinds/built_in.h"
#include "libs/object/kind.h"
#include "libs/schema/message_schema.h"
#include "pinnace/v1/review.pb.h"
#include "pinnace/v1/rules_review.pb.h"
#include "pinnace/v1/subresources.pb.h"

namespace pinnace::api_server {
namespace {

std::string GroupOf(const Schema& schema) {
  const size_t slash = schema.api_version().find('/');
  return slash == std::string::npos ? "" : schema.api_version().substr(0, slash);
}

std::vector<ApiSubresource> SubresourcesOf(const KindVersion& served) {
  std::vector<ApiSubresource> parts;
  for (const SubresourceRow& row : served.subresources) {
    const Schema& body = row.body ? row.body() : served.schema();
    parts.push_back({row.name, &body, row.verbs, row.stream_kind});
  }
  return parts;
}

ApiResource StoredResource(const KindVersion& served) {
  const Kind& kind = served.kind;
  ApiResource resource = {
      .plural = std::string(kind.plural),
      .body = &SchemaOf(kind),
      .namespaced = kind.namespaced,
      .verbs = {"create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"},
      .short_names = served.short_names,
      .categories = served.categories,
      .subresources = SubresourcesOf(served),
  };
  if (&kind == &kinds::kNamespace) std::erase(resource.verbs, "deletecollection");
  return resource;
}

std::vector<ApiGroup> BuildGroups() {
  std::vector<ApiResource> resources = {
      {"bindings", &SchemaOfMessage<v1::Binding>(), true, {"create"}},
      {"selfsubjectaccessreviews",
       &SchemaOfMessage<v1::SelfSubjectAccessReview>(),
       false,
       {"create"}},
      {"selfsubjectreviews", &SchemaOfMessage<v1::SelfSubjectReview>(), false, {"create"}},
      {"selfsubjectrulesreviews",
       &SchemaOfMessage<v1::SelfSubjectRulesReview>(),
       false,
       {"create"}},
  };
  for (const KindVersion& served : BuiltInCatalog().versions()) {
    resources.push_back(StoredResource(served));
  }

  std::map<std::pair<std::string, std::string>, const ApiResource*> sorted;
  for (const ApiResource& each : resources) sorted[{GroupOf(*each.body), each.plural}] = &each;
  std::vector<ApiGroup> groups;
  for (const auto& [key, resource] : sorted) {
    if (groups.empty() || groups.back().name != key.first) groups.push_back({.name = key.first});
    groups.back().resources.push_back(*resource);
  }
  return groups;
}

}  // namespace

std::string ApiGroup::ApiVersion() const { return name.empty() ? "v1" : absl::StrCat(name, "/v1"); }

std::string ApiGroup::Path() const {
  return absl::StrCat(name.empty() ? "api/" : "apis/", ApiVersion());
}

absl::Span<const ApiGroup> ApiGroups() {
  static const auto* const groups = new std::vector<ApiGroup>(BuildGroups());
  return *groups;
}

boost::json::object GroupVersionKind(const Schema& schema) {
  return {{"group", GroupOf(schema)}, {"version", "v1"}, {"kind", schema.name()}};
}

boost::json::array JsonStrings(const std::vector<std::string>& strings) {
  boost::json::array list;
  for (const std::string& each : strings) list.emplace_back(each);
  return list;
}

}  // namespace pinnace::api_server
