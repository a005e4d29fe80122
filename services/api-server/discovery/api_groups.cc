#include "services/api-server/discovery/api_groups.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/functional/function_ref.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "libs/object/kind.h"
#include "pinnace/v1/review.pb.h"
#include "pinnace/v1/rules_review.pb.h"
#include "pinnace/v1/subresources.pb.h"

namespace pinnace::api_server {
namespace {

// Orders resources by group, then with the preferred version first, then by plural.
bool IsListedBefore(const ApiResource& a, const ApiResource& b) {
  if (a.type.group != b.type.group) return a.type.group < b.type.group;
  if (a.type.version != b.type.version) return VersionPrecedes(a.type.version, b.type.version);
  return a.plural < b.plural;
}

ApiSubresource SubresourceOf(const SubresourceRow& row, const ApiResource& parent) {
  ApiSubresource subresource = {
      .name = row.name, .type = parent.type, .body = parent.body, .verbs = row.verbs};
  if (row.body) {
    subresource.body = {.message = &row.body()};
    subresource.type = GroupVersionKind::Of(*subresource.body.message);
  }
  if (!row.stream_kind.empty()) {
    subresource.body = {};
    subresource.type.kind = row.stream_kind;
  }
  return subresource;
}

ApiResource StoredResource(const KindVersion& served) {
  const Kind& kind = served.kind;
  ApiResource resource = {
      .plural = std::string(kind.plural),
      .singular = served.singular,
      .type = {std::string(kind.group), served.version, std::string(kind.name)},
      .body = kind.custom() ? ApiBody{.custom = &served} : ApiBody{.message = &served.schema()},
      .storage_version =
          kind.custom() ? served.custom->storage_version->version : std::string(kind.version),
      .namespaced = kind.namespaced,
      .verbs = {"create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"},
      .short_names = served.short_names,
      .categories = served.categories,
  };
  if (&kind == &kinds::kNamespace) std::erase(resource.verbs, "deletecollection");
  for (const SubresourceRow& row : served.subresources) {
    resource.subresources.push_back(SubresourceOf(row, resource));
  }
  return resource;
}

// Returns a resource that is not stored: a client posts a `Body`, and gets an answer.
template <typename Body>
ApiResource CreateOnlyResource(std::string plural, bool namespaced) {
  const Schema& body = SchemaOfMessage<Body>();
  return {.plural = std::move(plural),
          .singular = absl::AsciiStrToLower(body.name()),
          .type = GroupVersionKind::Of(body),
          .body = {.message = &body},
          .namespaced = namespaced,
          .verbs = {"create"}};
}

std::vector<ApiResource> ResourcesOf(const Catalog& catalog,
                                     absl::FunctionRef<bool(absl::string_view)> wants_group) {
  std::vector<ApiResource> resources = {
      CreateOnlyResource<v1::Binding>("bindings", /*namespaced=*/true),
      CreateOnlyResource<v1::SelfSubjectAccessReview>("selfsubjectaccessreviews",
                                                      /*namespaced=*/false),
      CreateOnlyResource<v1::SelfSubjectReview>("selfsubjectreviews", /*namespaced=*/false),
      CreateOnlyResource<v1::SelfSubjectRulesReview>("selfsubjectrulesreviews",
                                                     /*namespaced=*/false),
  };
  std::erase_if(resources, [&](const ApiResource& each) { return !wants_group(each.type.group); });
  for (const KindVersion* served : catalog.ServedVersions()) {
    if (wants_group(served->kind.group)) resources.push_back(StoredResource(*served));
  }
  return resources;
}

std::vector<ApiGroup> ArrangeInGroups(std::vector<ApiResource> resources) {
  absl::c_sort(resources, IsListedBefore);
  std::vector<ApiGroup> groups;
  for (ApiResource& resource : resources) {
    const GroupVersionKind& type = resource.type;
    if (groups.empty() || groups.back().name != type.group) groups.push_back({.name = type.group});
    if (resource.body.custom == nullptr) groups.back().has_built_in_kinds = true;
    std::vector<ApiGroupVersion>& versions = groups.back().versions;
    if (versions.empty() || versions.back().version != type.version) {
      versions.push_back({.group = type.group, .version = type.version});
    }
    versions.back().resources.push_back(std::move(resource));
  }
  std::ranges::stable_partition(groups, &ApiGroup::has_built_in_kinds);
  return groups;
}

}  // namespace

GroupVersionKind GroupVersionKind::Of(const Schema& schema) {
  const std::string& api_version = schema.api_version();
  const size_t slash = api_version.find('/');
  if (slash == std::string::npos) return {.version = api_version, .kind = schema.name()};
  return {.group = api_version.substr(0, slash),
          .version = api_version.substr(slash + 1),
          .kind = schema.name()};
}

std::string ApiGroupVersion::ApiVersion() const { return GroupVersion(group, version); }

std::string ApiGroupVersion::Path() const {
  return absl::StrCat(group.empty() ? "api/" : "apis/", ApiVersion());
}

std::vector<ApiGroup> ApiGroupsOf(const Catalog& catalog) {
  return ArrangeInGroups(ResourcesOf(catalog, [](absl::string_view /*group*/) { return true; }));
}

std::optional<ApiGroup> FindApiGroup(const Catalog& catalog, absl::string_view name) {
  std::vector<ApiGroup> groups = ArrangeInGroups(
      ResourcesOf(catalog, [name](absl::string_view group) { return group == name; }));
  if (groups.empty()) return std::nullopt;
  return std::move(groups.front());
}

}  // namespace pinnace::api_server
