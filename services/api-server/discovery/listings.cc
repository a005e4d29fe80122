#include "services/api-server/discovery/listings.h"

#include <set>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "libs/base/version.h"

namespace pinnace::api_server {
namespace {

namespace json = boost::json;

#ifdef __aarch64__
constexpr char kPlatform[] = "linux/arm64";
#else
constexpr char kPlatform[] = "linux/amd64";
#endif

void AddNames(const ApiResource& resource, json::object& entry) {
  if (!resource.short_names.empty()) entry["shortNames"] = JsonStrings(resource.short_names);
  if (!resource.categories.empty()) entry["categories"] = JsonStrings(resource.categories);
}

json::object GroupEntry(const ApiGroup& group) {
  const json::object version = {{"groupVersion", group.ApiVersion()}, {"version", "v1"}};
  return {{"name", group.name}, {"versions", json::array{version}}, {"preferredVersion", version}};
}

json::object ResourceEntry(const ApiResource& resource) {
  json::object entry = {{"name", resource.plural},
                        {"singularName", absl::AsciiStrToLower(resource.body->name())},
                        {"namespaced", resource.namespaced},
                        {"kind", resource.body->name()},
                        {"verbs", JsonStrings(resource.verbs)}};
  AddNames(resource, entry);
  return entry;
}

json::object SubresourceEntry(const ApiResource& resource, const ApiSubresource& part) {
  json::object entry = {{"name", absl::StrCat(resource.plural, "/", part.name)},
                        {"singularName", ""},
                        {"namespaced", resource.namespaced}};
  if (part.body->api_version() != resource.body->api_version()) {
    for (const auto& member : GroupVersionKind(*part.body)) entry.insert(member);
  }
  entry["kind"] = part.kind();
  entry["verbs"] = JsonStrings(part.verbs);
  return entry;
}

// The group and version are spelled out only where they are not those of the resource.
json::object ResponseKind(const ApiResource& resource, const Schema& body) {
  if (body.api_version() != resource.body->api_version()) return GroupVersionKind(body);
  return {{"group", ""}, {"version", ""}, {"kind", body.name()}};
}

json::object AggregatedEntry(const ApiResource& resource) {
  json::object entry = {{"resource", resource.plural},
                        {"responseKind", ResponseKind(resource, *resource.body)},
                        {"scope", resource.namespaced ? "Namespaced" : "Cluster"},
                        {"singularResource", absl::AsciiStrToLower(resource.body->name())},
                        {"verbs", JsonStrings(resource.verbs)}};
  AddNames(resource, entry);
  json::array parts;
  for (const ApiSubresource& part : resource.subresources) {
    json::object response = ResponseKind(resource, *part.body);
    response["kind"] = part.kind();
    parts.push_back(json::object{{"subresource", part.name},
                                 {"responseKind", std::move(response)},
                                 {"verbs", JsonStrings(part.verbs)}});
  }
  if (!parts.empty()) entry["subresources"] = std::move(parts);
  return entry;
}

}  // namespace

Json ListPaths() {
  std::set<std::string> paths = {"/api",        "/apis",       "/healthz", "/livez",
                                 "/openapi/v2", "/openapi/v3", "/readyz",  "/version"};
  for (const ApiGroup& group : ApiGroups()) {
    if (!group.name.empty()) paths.insert(absl::StrCat("/apis/", group.name));
    paths.insert(absl::StrCat("/", group.Path()));
  }
  return json::object{{"paths", json::array(paths.begin(), paths.end())}};
}

Json DescribeVersion() {
  const std::vector<std::string> numbers =
      absl::StrSplit(absl::string_view(kKubernetesVersion).substr(1), '.');
  // Generated clients insist on every field, also those that mean nothing here.
  return json::object{{"major", numbers[0]},
                      {"minor", numbers[1]},
                      {"emulationMajor", numbers[0]},
                      {"emulationMinor", numbers[1]},
                      {"gitVersion", absl::StrCat(kKubernetesVersion, "+pinnace.", kVersion)},
                      {"gitCommit", ""},
                      {"gitTreeState", ""},
                      {"buildDate", "1970-01-01T00:00:00Z"},
                      {"goVersion", ""},
                      {"compiler", "c++"},
                      {"platform", kPlatform}};
}

Json ListCoreVersions(absl::string_view host) {
  const json::object address = {{"clientCIDR", "0.0.0.0/0"}, {"serverAddress", std::string(host)}};
  return json::object{{"kind", "APIVersions"},
                      {"versions", JsonStrings({"v1"})},
                      {"serverAddressByClientCIDRs", json::array{address}}};
}

Json ListGroups() {
  json::array groups;
  for (const ApiGroup& group : ApiGroups().subspan(1)) groups.push_back(GroupEntry(group));
  return json::object{{"kind", "APIGroupList"}, {"apiVersion", "v1"}, {"groups", groups}};
}

Json DescribeGroup(const ApiGroup& group) {
  json::object document = {{"kind", "APIGroup"}, {"apiVersion", "v1"}};
  for (const auto& member : GroupEntry(group)) document.insert(member);
  return document;
}

Json ListResources(const ApiGroup& group) {
  json::array resources;
  for (const ApiResource& resource : group.resources) {
    resources.push_back(ResourceEntry(resource));
    for (const ApiSubresource& part : resource.subresources) {
      resources.push_back(SubresourceEntry(resource, part));
    }
  }
  json::object document = {{"kind", "APIResourceList"}};
  if (!group.name.empty()) document["apiVersion"] = "v1";
  document["groupVersion"] = group.ApiVersion();
  document["resources"] = std::move(resources);
  return document;
}

Json ListAggregated(absl::Span<const ApiGroup> groups) {
  json::array items;
  for (const ApiGroup& group : groups) {
    json::array resources;
    for (const ApiResource& each : group.resources) resources.push_back(AggregatedEntry(each));
    const json::object version = {
        {"version", "v1"}, {"resources", resources}, {"freshness", "Current"}};
    json::object metadata;
    if (!group.name.empty()) metadata["name"] = group.name;
    items.push_back(json::object{{"metadata", metadata}, {"versions", json::array{version}}});
  }
  return json::object{{"kind", "APIGroupDiscoveryList"},
                      {"apiVersion", "apidiscovery.k8s.io/v2"},
                      {"metadata", json::object()},
                      {"items", items}};
}

}  // namespace pinnace::api_server
