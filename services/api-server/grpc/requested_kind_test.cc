#include "services/api-server/grpc/requested_kind.h"

#include <string>

#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/object/errors.h"
#include "libs/rpc/cluster_wire.h"
#include "pinnace/v1/custom_object.pb.h"
#include "services/api-server/grpc/widget_catalog_fixture.h"

namespace pinnace::api_server {
namespace {

std::string SpellingOrRefusal(const absl::StatusOr<RequestedKind>& found) {
  if (found.ok()) return absl::StrCat("found ", SpellKind(*found->kind, found->version), ";");
  return absl::StrCat(DetailsOf(found.status()).reason, ": ", found.status().message());
}

TEST(RequestedKindTest, FindsAKindByItsSpelling) {
  const struct {
    std::string spelling;
    std::string want;
  } cases[] = {
      {"wd", "found widgets.example.com;"},
      {"Widget.example.com", "found widgets.example.com;"},
      {"widgets.v1beta1.example.com", "found widgets.v1beta1.example.com;"},
      {"Widget.V1.example.com", "found widgets.v1.example.com;"},
      {"replicasets.v1.apps", "found replicasets.apps;"},
      {"widgets.v1alpha1.example.com",
       R"(NotFound: kind: there is no "widgets.v1alpha1.example.com"; its definition serves v1, )"},
      {"gadgets.example.com", R"(NotFound: kind: there is no "gadgets.example.com"; check)"},
      {"gadgets", R"(BadRequest: kind: there is no "gadgets"; use one of Pod, )"},
      {"*", "BadRequest: kind: only Watch"},
  };
  const Catalog catalog = CatalogWithWidgets();
  for (const auto& c : cases) {
    EXPECT_THAT(SpellingOrRefusal(FindRequestedKind(catalog, c.spelling)),
                testing::StartsWith(c.want));
  }
}

TEST(RequestedKindTest, FindsTheKindOfACustomObject) {
  const struct {
    std::string api_version;
    std::string kind;
    std::string want;
  } cases[] = {
      {"example.com/v1beta1", "Widget", "found widgets.v1beta1.example.com;"},
      {"example.com/v1alpha1", "Widget", "found widgets.v1alpha1.example.com;"},
      {"example.com/v2", "Widget", "found widgets.v2.example.com;"},
      {"example.org/v1", "Widget", "NotFound: .* create its CustomResourceDefinition first"},
      {"example.com/v1", "widget", "NotFound: .*"},
      {"example.com/", "Widget", "BadRequest: .* set api_version and kind.*"},
      {"", "", "BadRequest: .* set api_version and kind.*"},
      {"apps/v1", "Deployment", "BadRequest: .* Deployment is built in.*"},
  };
  const Catalog catalog = CatalogWithWidgets();
  for (const auto& c : cases) {
    v1::CustomObject object;
    object.set_api_version(c.api_version);
    object.set_kind(c.kind);
    EXPECT_THAT(SpellingOrRefusal(FindKindOfRequestedObject(catalog, object.SerializeAsString())),
                testing::MatchesRegex(c.want));
  }
}

}  // namespace
}  // namespace pinnace::api_server
