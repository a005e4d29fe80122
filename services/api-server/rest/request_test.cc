#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/kinds/built_in.h"
#include "libs/object/errors.h"
#include "services/api-server/rest/format.h"
#include "services/api-server/rest/route.h"
#include "services/api-server/rest/warning_headers.h"

namespace pinnace::api_server::rest {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;
using Verb = Route::Verb;

absl::StatusOr<Route> RouteOf(absl::string_view method, absl::string_view path) {
  return FindRoute(BuiltInCatalog(), method, absl::StrSplit(path, '/'));
}

TEST(RouteTest, TellsANamespaceFromWhatIsInIt) {
  const struct {
    const char* method;
    const char* path;
    Verb verb;
    const Kind& kind;
    const char* key;
    Subresource subresource = Subresource::kNone;
  } cases[] = {
      {"GET", "api/v1/namespaces/pods", Verb::kGet, kinds::kNamespace, "pods"},
      {"GET", "api/v1/namespaces/a/pods/", Verb::kList, kinds::kPod, "a/"},
      {"GET", "api/v1/namespaces/watch/pods/status", Verb::kGet, kinds::kPod, "watch/status"},
      {"GET", "api/v1/watch/namespaces/a", Verb::kWatch, kinds::kNamespace, "a"},
      {"POST", "api/v1/namespaces/a/bindings", Verb::kBind, kinds::kPod, "a/"},
      {"PUT", "api/v1/namespaces/a/status", Verb::kUpdate, kinds::kNamespace, "a",
       Subresource::kStatus},
      {"PUT", "api/v1/namespaces/a/finalize", Verb::kUpdate, kinds::kNamespace, "a",
       Subresource::kFinalize},
      {"PATCH", "apis/apps/v1/namespaces/a/replicasets/b/scale", Verb::kPatch, kinds::kReplicaSet,
       "a/b", Subresource::kScale},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.path);
    const absl::StatusOr<Route> route = RouteOf(c.method, c.path);
    ASSERT_TRUE(route.ok());
    EXPECT_EQ(route->verb, c.verb);
    EXPECT_EQ(route->kind, &c.kind);
    EXPECT_EQ(route->key.ToString(), c.key);
    EXPECT_EQ(route->subresource, c.subresource);
  }
}

TEST(RouteTest, AnEmptySegmentNeverWidensARequest) {
  for (const char* path :
       {"", "api/v1", "api/v1/namespaces//pods", "apis//v1/pods", "api/v1/pods/a",
        "api/v1/replicasets", "api/v1/watch", "api/v1/nodes/a/status/b"}) {
    EXPECT_EQ(DetailsOf(RouteOf("GET", path).status()).http_code, 404) << path;
  }
}

TEST(FormatTest, TakesTheBestChoiceThatCanBeServed) {
  using Syntax = Format::Syntax;
  using View = Format::View;
  const struct {
    const char* accept;
    Syntax syntax;
    View view;
  } cases[] = {
      {"application/vnd.kubernetes.protobuf, */*", Syntax::kJson, View::kObject},
      {"*/*, application/yaml", Syntax::kYaml, View::kObject},
      {"application/yaml;q=0.5,application/json", Syntax::kJson, View::kObject},
      {"application/json;as=Table;v=v1;g=meta.k8s.io,application/json", Syntax::kJson,
       View::kTable},
      {"application/json;as=Table;v=v2;g=meta.k8s.io,,application/yaml", Syntax::kYaml,
       View::kObject},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.accept);
    const absl::StatusOr<Format> format =
        NegotiateFormat({.headers = {{"accept", c.accept}}}, ReplyShape::kList);
    ASSERT_TRUE(format.ok());
    EXPECT_EQ(format->syntax, c.syntax);
    EXPECT_EQ(format->view, c.view);
  }
}

TEST(WarningHeadersTest, QuotesTextAndDropsRepeats) {
  EXPECT_THAT(
      WarningHeaders({"a\"\\\r\nb\xff", "c", "c"}),
      ElementsAre(Pair("Warning", "299 - \"a\\\"\\\\  b\uFFFD\""), Pair("Warning", "299 - \"c\"")));
}

TEST(WarningHeadersTest, BoundsTheirNumberAndSize) {
  std::vector<std::string> warnings;
  for (size_t i = 0; i < kMaxWarnings + 7; ++i) {
    warnings.push_back(absl::StrCat(i, std::string(5000, 'x')));
  }
  const HttpFields headers = WarningHeaders(warnings);
  ASSERT_EQ(headers.size(), kMaxWarnings + 1);
  EXPECT_EQ(headers.front().second.size(), kMaxWarningBytes + std::string("299 - \"\"").size());
  EXPECT_EQ(headers.back().second, "299 - \"and 7 more\"");
}

}  // namespace
}  // namespace pinnace::api_server::rest
