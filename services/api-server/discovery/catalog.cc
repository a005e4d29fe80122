#include "services/api-server/discovery/catalog.h"

#include <algorithm>
#include <map>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/api/kind.h"
#include "pinnace/v1/review.pb.h"
#include "pinnace/v1/rules_review.pb.h"
#include "pinnace/v1/subresources.pb.h"

namespace pinnace {
namespace {

template <typename M>
const Schema* SchemaOf() {
  return &Schema::Of(*M::descriptor());
}

std::string GroupOf(const Schema& schema) {
  const size_t slash = schema.api_version().find('/');
  return slash == std::string::npos ? "" : schema.api_version().substr(0, slash);
}

std::vector<ApiSubresource> SubresourcesOf(const Kind& kind) {
  const std::vector<std::string> read_and_write = {"get", "patch", "update"};
  std::vector<ApiSubresource> parts;
  if (&kind == &kinds::kPod) {
    const Schema* pod = &Schema::Of(kind);
    parts.push_back({"attach", pod, {"create", "get"}, "PodAttachOptions"});
    parts.push_back({"binding", SchemaOf<v1::Binding>(), {"create"}});
    parts.push_back({"eviction", SchemaOf<v1::Eviction>(), {"create"}});
    parts.push_back({"exec", pod, {"create", "get"}, "PodExecOptions"});
    parts.push_back({"log", pod, {"get"}, "Pod"});
    parts.push_back({"portforward", pod, {"create", "get"}, "PodPortForwardOptions"});
  }
  if (&kind == &kinds::kNamespace) parts.push_back({"finalize", &Schema::Of(kind), {"update"}});
  if (kind.has_scale) parts.push_back({"scale", SchemaOf<v1::Scale>(), read_and_write});
  if (kind.has_status) parts.push_back({"status", &Schema::Of(kind), read_and_write});
  return parts;
}

ApiResource StoredResource(const Kind& kind) {
  ApiResource resource = {
      .plural = std::string(kind.plural),
      .body = &Schema::Of(kind),
      .namespaced = kind.namespaced,
      .verbs = {"create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"},
      .subresources = SubresourcesOf(kind),
  };
  if (&kind == &kinds::kNamespace) std::erase(resource.verbs, "deletecollection");
  for (absl::string_view name : kind.short_names) resource.short_names.emplace_back(name);
  if (kind.in_all) resource.categories.emplace_back("all");
  return resource;
}

std::vector<ApiGroup> BuildGroups() {
  std::vector<ApiResource> resources = {
      {"bindings", SchemaOf<v1::Binding>(), true, {"create"}},
      {"selfsubjectaccessreviews", SchemaOf<v1::SelfSubjectAccessReview>(), false, {"create"}},
      {"selfsubjectreviews", SchemaOf<v1::SelfSubjectReview>(), false, {"create"}},
      {"selfsubjectrulesreviews", SchemaOf<v1::SelfSubjectRulesReview>(), false, {"create"}},
  };
  for (const Kind* kind : AllKinds()) resources.push_back(StoredResource(*kind));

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

}  // namespace pinnace
