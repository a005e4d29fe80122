// Routes follow the catalog that they are given.

#include "services/api-server/rest/route.h"

#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_split.h>

#include "libs/object/errors.h"
#include "services/api-server/registry/made_up_subresource_fixture.h"

namespace pinnace::api_server::rest {
namespace {

int RefusalCodeOf(const Catalog& catalog, absl::string_view method, absl::string_view path) {
  return DetailsOf(FindRoute(catalog, method, absl::StrSplit(path, '/')).status()).http_code;
}

using SubresourceRouteTest = MadeUpSubresourceFixture;

TEST_F(SubresourceRouteTest, TakesTheMethodsOfItsRow) {
  const Catalog catalog = *registry_->catalog();
  constexpr char kPath[] = "api/v1/namespaces/default/pods/web/rename";
  const struct {
    const char* method;
    Route::Verb want;
  } cases[] = {
      {"GET", Route::Verb::kGet}, {"PUT", Route::Verb::kUpdate}, {"PATCH", Route::Verb::kPatch}};
  for (const auto& c : cases) {
    const absl::StatusOr<Route> route = FindRoute(catalog, c.method, absl::StrSplit(kPath, '/'));
    ASSERT_TRUE(route.ok()) << c.method;
    EXPECT_EQ(route->verb, c.want);
    EXPECT_EQ(route->subresource, kRename);
  }
  EXPECT_EQ(RefusalCodeOf(catalog, "POST", kPath), 405);
  EXPECT_EQ(RefusalCodeOf(BuiltInCatalog(), "GET", kPath), 404);
}

TEST(VersionRouteTest, TakesTheVersionsOfTheCatalog) {
  const KindVersion& jobs = BuiltInCatalog().StorageVersionOf(kinds::kJob);
  KindVersion second_version = jobs;
  second_version.version = "v2";
  const Catalog catalog({jobs, second_version});

  const absl::StatusOr<Route> route = FindRoute(catalog, "GET", {"apis", "batch", "v2", "jobs"});
  ASSERT_TRUE(route.ok());
  EXPECT_EQ(route->served->version, "v2");
  EXPECT_EQ(RefusalCodeOf(catalog, "GET", "apis/batch/v3/jobs"), 404);
  EXPECT_FALSE(FindRoute(catalog, "GET", {"api", "batch/v1", "jobs"}).ok());
}

}  // namespace
}  // namespace pinnace::api_server::rest
