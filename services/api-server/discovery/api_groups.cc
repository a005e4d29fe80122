#include "services/api-server/discovery/api_groups.h"

#include <cstddef>
#include <tuple>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "libs/object/kind.h"
#include "pinnace/v1/review.pb.h"
#include "pinnace/v1/rules_review.pb.h"
#include "pinnace/v1/subresources.pb.h"

namespace pinnace::api_server {
namespace {

// Ranks a version as Kubernetes does. The version with the greater priority is preferred.
struct VersionPriority {
  enum class Stability { kUnrecognized, kAlpha, kBeta, kStable };

  Stability stability = Stability::kUnrecognized;
  int major = 0;       // The 1 of v1beta2.
  int prerelease = 0;  // The 2 of v1beta2.

  auto operator<=>(const VersionPriority&) const = default;
};

VersionPriority PriorityOf(absl::string_view version) {
  using Stability = VersionPriority::Stability;
  if (!absl::ConsumePrefix(&version, "v")) return {};
  const absl::string_view major = version.substr(0, version.find_first_not_of("0123456789"));
  absl::string_view suffix = version.substr(major.size());
  VersionPriority priority = {.stability = Stability::kStable};
  if (!absl::SimpleAtoi(major, &priority.major)) return {};
  if (suffix.empty()) return priority;
  if (absl::ConsumePrefix(&suffix, "beta")) {
    priority.stability = Stability::kBeta;
  } else if (absl::ConsumePrefix(&suffix, "alpha")) {
    priority.stability = Stability::kAlpha;
  } else {
    return {};
  }
  if (!absl::SimpleAtoi(suffix, &priority.prerelease)) return {};
  return priority;
}

// Orders resources by group, then with the preferred version first, then by plural.
bool IsListedBefore(const ApiResource& a, const ApiResource& b) {
  if (a.type.group != b.type.group) return a.type.group < b.type.group;
  const VersionPriority a_priority = PriorityOf(a.type.version);
  const VersionPriority b_priority = PriorityOf(b.type.version);
  if (a_priority != b_priority) return a_priority > b_priority;
  return std::tie(a.type.version, a.plural) < std::tie(b.type.version, b.plural);
}

ApiSubresource SubresourceOf(const SubresourceRow& row, const ApiResource& parent) {
  ApiSubresource subresource = {
      .name = row.name, .type = parent.type, .body = parent.body, .verbs = row.verbs};
  if (row.body) {
    subresource.body = &row.body();
    subresource.type = GroupVersionKind::Of(*subresource.body);
  }
  if (!row.stream_kind.empty()) {
    subresource.body = nullptr;
    subresource.type.kind = row.stream_kind;
  }
  return subresource;
}

ApiResource StoredResource(const KindVersion& served) {
  const Kind& kind = served.kind;
  ApiResource resource = {
      .plural = std::string(kind.plural),
      .type = {std::string(kind.group), served.version, std::string(kind.name)},
      .body = &served.schema(),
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
          .type = GroupVersionKind::Of(body),
          .body = &body,
          .namespaced = namespaced,
          .verbs = {"create"}};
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
  std::vector<ApiResource> resources = {
      CreateOnlyResource<v1::Binding>("bindings", /*namespaced=*/true),
      CreateOnlyResource<v1::SelfSubjectAccessReview>("selfsubjectaccessreviews",
                                                      /*namespaced=*/false),
      CreateOnlyResource<v1::SelfSubjectReview>("selfsubjectreviews", /*namespaced=*/false),
      CreateOnlyResource<v1::SelfSubjectRulesReview>("selfsubjectrulesreviews",
                                                     /*namespaced=*/false),
  };
  for (const KindVersion& served : catalog.built_in_versions())
    resources.push_back(StoredResource(served));
  absl::c_sort(resources, IsListedBefore);

  std::vector<ApiGroup> groups;
  for (ApiResource& resource : resources) {
    const GroupVersionKind& type = resource.type;
    if (groups.empty() || groups.back().name != type.group) groups.push_back({.name = type.group});
    std::vector<ApiGroupVersion>& versions = groups.back().versions;
    if (versions.empty() || versions.back().version != type.version) {
      versions.push_back({.group = type.group, .version = type.version});
    }
    versions.back().resources.push_back(std::move(resource));
  }
  return groups;
}

}  // namespace pinnace::api_server
