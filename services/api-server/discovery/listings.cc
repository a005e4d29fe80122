#include "services/api-server/discovery/listings.h"

#include <set>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "libs/base/version.h"
#include "services/api-server/discovery/fingerprint.h"
#include "services/api-server/discovery/json_values.h"

namespace pinnace::api_server {
namespace {

namespace json = boost::json;

#ifdef __aarch64__
constexpr char kPlatform[] = "linux/arm64";
#else
constexpr char kPlatform[] = "linux/amd64";
#endif

json::array ListedVerbs(const ApiResource& resource) {
  const KindVersion* served = resource.body.custom;
  const bool is_being_deleted = served != nullptr && served->custom->definition->terminating();
  if (is_being_deleted) return JsonStrings({"delete", "deletecollection", "get", "list", "watch"});
  return JsonStrings(resource.verbs);
}

// Returns the token by which a migrator notices that objects are now stored in another version.
std::string StorageVersionHash(const ApiResource& resource) {
  constexpr size_t kHashBytes = 8;
  const std::string digest = Sha256(
      absl::StrCat(resource.type.group, "/", resource.storage_version, "/", resource.type.kind));
  return absl::Base64Escape(digest.substr(0, kHashBytes));
}

void AddShortNamesAndCategories(const ApiResource& resource, json::object& entry) {
  if (!resource.short_names.empty()) entry["shortNames"] = JsonStrings(resource.short_names);
  if (!resource.categories.empty()) entry["categories"] = JsonStrings(resource.categories);
}

json::object VersionEntry(const ApiGroupVersion& group_version) {
  return {{"groupVersion", group_version.ApiVersion()}, {"version", group_version.version}};
}

json::object GroupEntry(const ApiGroup& group) {
  json::array versions;
  for (const ApiGroupVersion& group_version : group.versions) {
    versions.push_back(VersionEntry(group_version));
  }
  return {{"name", group.name},
          {"versions", versions},
          {"preferredVersion", VersionEntry(group.versions.front())}};
}

json::object ResourceEntry(const ApiResource& resource) {
  json::object entry = {{"name", resource.plural},
                        {"singularName", resource.singular},
                        {"namespaced", resource.namespaced},
                        {"kind", resource.type.kind},
                        {"verbs", ListedVerbs(resource)}};
  AddShortNamesAndCategories(resource, entry);
  if (!resource.storage_version.empty()) entry["storageVersionHash"] = StorageVersionHash(resource);
  return entry;
}

json::object SubresourceEntry(const ApiResource& resource, const ApiSubresource& subresource) {
  json::object entry = {{"name", absl::StrCat(resource.plural, "/", subresource.name)},
                        {"singularName", ""},
                        {"namespaced", resource.namespaced}};
  if (!subresource.type.HasGroupVersionOf(resource.type)) {
    entry["group"] = subresource.type.group;
    entry["version"] = subresource.type.version;
  }
  entry["kind"] = subresource.type.kind;
  entry["verbs"] = JsonStrings(subresource.verbs);
  return entry;
}

// Returns the responseKind for `type`. As in Kubernetes, a built-in resource leaves out a group and
// a version that are its own.
json::object ResponseKind(const ApiResource& resource, const GroupVersionKind& type) {
  const bool is_built_in = resource.body.custom == nullptr;
  if (is_built_in && type.HasGroupVersionOf(resource.type)) return JsonOfType({.kind = type.kind});
  return JsonOfType(type);
}

json::object AggregatedResourceEntry(const ApiResource& resource) {
  json::object entry = {{"resource", resource.plural},
                        {"responseKind", ResponseKind(resource, resource.type)},
                        {"scope", resource.namespaced ? "Namespaced" : "Cluster"},
                        {"singularResource", resource.singular},
                        {"verbs", ListedVerbs(resource)}};
  AddShortNamesAndCategories(resource, entry);
  json::array subresources;
  for (const ApiSubresource& subresource : resource.subresources) {
    subresources.push_back(json::object{{"subresource", subresource.name},
                                        {"responseKind", ResponseKind(resource, subresource.type)},
                                        {"verbs", JsonStrings(subresource.verbs)}});
  }
  if (!subresources.empty()) entry["subresources"] = std::move(subresources);
  return entry;
}

json::object AggregatedGroupEntry(const ApiGroup& group) {
  json::array versions;
  for (const ApiGroupVersion& group_version : group.versions) {
    json::array resources;
    for (const ApiResource& resource : group_version.resources) {
      resources.push_back(AggregatedResourceEntry(resource));
    }
    versions.push_back(json::object{
        {"version", group_version.version}, {"resources", resources}, {"freshness", "Current"}});
  }
  json::object metadata;
  if (!group.name.empty()) metadata["name"] = group.name;
  return {{"metadata", metadata}, {"versions", versions}};
}

}  // namespace

Json ListPaths(absl::Span<const ApiGroup> groups) {
  std::set<std::string> paths = {"/api",        "/apis",       "/healthz", "/livez",
                                 "/openapi/v2", "/openapi/v3", "/readyz",  "/version"};
  for (const ApiGroup& group : groups) {
    if (!group.name.empty()) paths.insert(absl::StrCat("/apis/", group.name));
    for (const ApiGroupVersion& group_version : group.versions) {
      paths.insert(absl::StrCat("/", group_version.Path()));
    }
  }
  return json::object{{"paths", json::array(paths.begin(), paths.end())}};
}

Json DescribeVersion() {
  const std::vector<std::string> numbers =
      absl::StrSplit(absl::string_view(kKubernetesVersion).substr(1), '.');
  const std::string& major = numbers[0];
  const std::string& minor = numbers[1];
  // Generated clients insist on every field, even the ones that mean nothing here.
  return json::object{{"major", major},
                      {"minor", minor},
                      {"emulationMajor", major},
                      {"emulationMinor", minor},
                      {"gitVersion", absl::StrCat(kKubernetesVersion, "+pinnace.", kVersion)},
                      {"gitCommit", ""},
                      {"gitTreeState", ""},
                      {"buildDate", "1970-01-01T00:00:00Z"},
                      {"goVersion", ""},
                      {"compiler", "c++"},
                      {"platform", kPlatform}};
}

Json ListCoreVersions(const ApiGroup& core_group, absl::string_view host) {
  json::array versions;
  for (const ApiGroupVersion& group_version : core_group.versions) {
    versions.emplace_back(group_version.version);
  }
  const json::object address = {{"clientCIDR", "0.0.0.0/0"}, {"serverAddress", std::string(host)}};
  return json::object{{"kind", "APIVersions"},
                      {"versions", versions},
                      {"serverAddressByClientCIDRs", json::array{address}}};
}

Json ListGroups(absl::Span<const ApiGroup> named_groups) {
  json::array groups;
  for (const ApiGroup& group : named_groups) groups.push_back(GroupEntry(group));
  return json::object{{"kind", "APIGroupList"}, {"apiVersion", "v1"}, {"groups", groups}};
}

Json DescribeGroup(const ApiGroup& group) {
  json::object document = {{"kind", "APIGroup"}, {"apiVersion", "v1"}};
  for (const auto& member : GroupEntry(group)) document.insert(member);
  return document;
}

Json ListResources(const ApiGroupVersion& group_version) {
  json::array resources;
  for (const ApiResource& resource : group_version.resources) {
    resources.push_back(ResourceEntry(resource));
    for (const ApiSubresource& subresource : resource.subresources) {
      resources.push_back(SubresourceEntry(resource, subresource));
    }
  }
  json::object document = {{"kind", "APIResourceList"}};
  if (!group_version.group.empty()) document["apiVersion"] = "v1";
  document["groupVersion"] = group_version.ApiVersion();
  document["resources"] = std::move(resources);
  return document;
}

Json ListAggregated(absl::Span<const ApiGroup> groups) {
  json::array items;
  for (const ApiGroup& group : groups) items.push_back(AggregatedGroupEntry(group));
  return json::object{{"kind", "APIGroupDiscoveryList"},
                      {"apiVersion", "apidiscovery.k8s.io/v2"},
                      {"metadata", json::object()},
                      {"items", items}};
}

}  // namespace pinnace::api_server
