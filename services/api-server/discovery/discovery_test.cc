#include "services/api-server/discovery/discovery.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_split.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/kinds/built_in.h"

namespace pinnace::api_server {
namespace {

using ::testing::HasSubstr;

// Returns the body of the response to a GET of `path`, or "none" if it is not discovery's.
std::string BodyAt(Discovery& discovery, const std::string& path) {
  const std::optional<HttpResponse> response =
      discovery.Serve({.method = "GET", .path = absl::StrSplit(path, '/')});
  return response ? response->body : "none";
}

TEST(DiscoveryTest, DescribesEveryVersionOfItsCatalogAndNothingElse) {
  std::vector<KindVersion> versions;
  for (const char* version : {"v1alpha1", "v1", "v2beta1", "other", "v10", "v2"}) {
    versions.push_back(BuiltInCatalog().StorageVersionOf(kinds::kJob));
    versions.back().version = version;
  }
  const Catalog catalog(std::move(versions));
  Discovery discovery(catalog);

  EXPECT_THAT(BodyAt(discovery, "apis/batch"),
              testing::ContainsRegex("batch/v10\".*batch/v2\".*batch/v1\".*batch/v2beta1\".*"
                                     "batch/v1alpha1\".*batch/other\".*"
                                     "preferredVersion.*batch/v10\""));
  EXPECT_THAT(BodyAt(discovery, "apis/batch/v2"), HasSubstr(R"("groupVersion":"batch/v2")"));
  EXPECT_THAT(BodyAt(discovery, "openapi/v3/apis/batch/v2"), HasSubstr("readBatchV2NamespacedJob"));
  EXPECT_EQ(BodyAt(discovery, "apis/batch/v3"), "none");
  EXPECT_EQ(BodyAt(discovery, "apis/apps"), "none");
}

}  // namespace
}  // namespace pinnace::api_server
