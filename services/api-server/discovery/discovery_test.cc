#include "services/api-server/discovery/discovery.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_split.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/kinds/built_in.h"
#include "libs/text/json.h"
#include "services/api-server/discovery/widget_fixture.h"

namespace pinnace::api_server {
namespace {

using ::testing::HasSubstr;

// Returns the body of the response to a GET of `path`, or "none" if it is not discovery's.
std::string BodyAt(const Catalog& catalog, const std::string& path) {
  const std::optional<HttpResponse> response =
      Discovery().Serve(catalog, {.method = "GET", .path = absl::StrSplit(path, '/')});
  return response ? response->body : "none";
}

TEST(DiscoveryTest, DescribesEveryVersionOfItsCatalogAndNothingElse) {
  std::vector<KindVersion> versions;
  for (const char* version : {"v1alpha1", "v1", "v2beta1", "other", "v10", "v2"}) {
    versions.push_back(BuiltInCatalog().StorageVersionOf(kinds::kJob));
    versions.back().version = version;
  }
  const Catalog catalog(std::move(versions));

  EXPECT_THAT(BodyAt(catalog, "apis/batch"),
              testing::ContainsRegex("batch/v10\".*batch/v2\".*batch/v1\".*batch/v2beta1\".*"
                                     "batch/v1alpha1\".*batch/other\".*"
                                     "preferredVersion.*batch/v10\""));
  EXPECT_THAT(BodyAt(catalog, "apis/batch/v2"), HasSubstr(R"("groupVersion":"batch/v2")"));
  EXPECT_THAT(BodyAt(catalog, "openapi/v3/apis/batch/v2"), HasSubstr("readBatchV2NamespacedJob"));
  EXPECT_EQ(BodyAt(catalog, "apis/batch/v3"), "none");
  EXPECT_EQ(BodyAt(catalog, "apis/apps"), "none");
}

TEST(DiscoveryTest, ListsACustomKindAsKubernetesDoes) {
  const Catalog catalog = CatalogWith({.group = "rest.example.com"});
  const std::string resources = BodyAt(catalog, "apis/rest.example.com/v1beta1");
  EXPECT_THAT(resources, HasSubstr(R"("name":"widgets","singularName":"wid")"));
  EXPECT_THAT(resources, HasSubstr(R"("storageVersionHash":"UuvCOraSWFQ=")"));
  EXPECT_THAT(resources, testing::Not(HasSubstr("widgets/status")));
  EXPECT_THAT(BodyAt(catalog, "apis/rest.example.com/v1"), HasSubstr("widgets/status"));
}

TEST(DiscoveryTest, ListsCustomGroupsLastAndLetsAKindJoinABuiltInGroup) {
  Catalog catalog = CatalogWith({.group = "aaa.com"});
  catalog.Put(Widgets{.group = "coordination.k8s.io"}.Serve());
  EXPECT_THAT(BodyAt(catalog, "apis"), testing::ContainsRegex("policy/v1.*aaa.com/v1"));
  EXPECT_THAT(BodyAt(catalog, "apis/coordination.k8s.io/v1"),
              testing::ContainsRegex("leases.*widgets"));
}

TEST(DiscoveryTest, ADefinitionChangesTheDocumentsOfItsOwnGroupOnly) {
  const auto url_of = [](const Catalog& catalog, absl::string_view path) {
    const Json index = ParseJson(BodyAt(catalog, "openapi/v3")).value();
    return std::string(StringMember(*FindMember(index.at("paths"), path), "serverRelativeURL"));
  };
  const Catalog before = CatalogWith({});
  const Catalog after = CatalogWith({.schema = "{type: object, title: Reworded}", .revision = 2});
  EXPECT_NE(url_of(before, "apis/example.com/v1"), url_of(after, "apis/example.com/v1"));
  EXPECT_EQ(url_of(before, "apis/apps/v1"), url_of(after, "apis/apps/v1"));

  Discovery discovery;
  const HttpRequest request = {.method = "GET",
                               .path = {"openapi", "v3", "apis", "example.com", "v1"}};
  EXPECT_THAT(discovery.Serve(before, request)->body, testing::Not(HasSubstr("Reworded")));
  EXPECT_THAT(discovery.Serve(after, request)->body, HasSubstr("Reworded"));
  EXPECT_FALSE(discovery.Serve(BuiltInCatalog(), request).has_value());
}

}  // namespace
}  // namespace pinnace::api_server
