// Routes, bodies and replies of a custom kind.

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <absl/strings/str_split.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/object/encode.h"
#include "libs/object/errors.h"
#include "services/api-server/discovery/widget_fixture.h"
#include "services/api-server/rest/body.h"
#include "services/api-server/rest/rendering.h"
#include "services/api-server/rest/route.h"
#include "services/api-server/rest/watch_events.h"

namespace pinnace::api_server::rest {
namespace {

using ::testing::HasSubstr;

// The catalog is gone when this returns, so the route alone keeps its kind alive.
Route WidgetRoute(absl::string_view method, const std::string& path, const Widgets& widgets = {}) {
  return FindRoute(CatalogWith(widgets), method, absl::StrSplit("apis/example.com/" + path, '/'))
      .value();
}

HttpRequest RequestWithBody(std::string media_type, std::string body) {
  return {.headers = {{"content-type", std::move(media_type)}}, .body = std::move(body)};
}

TEST(CustomKindsTest, ARouteNamesItsVersion) {
  EXPECT_EQ(WidgetRoute("GET", "v1beta1/widgets").version(), "v1beta1");
}

TEST(CustomKindsTest, OnlyTheCoreGroupsBindingsBindPods) {
  const Route route = WidgetRoute("POST", "v1/namespaces/a/bindings", {.plural = "bindings"});
  EXPECT_EQ(route.verb, Route::Verb::kCreate);
}

TEST(CustomKindsTest, ABodyMustBeTextThatStatesItsType) {
  const struct {
    const char* media_type;
    const char* body;
    int code;
    const char* message;
  } cases[] = {
      {"application/vnd.kubernetes.protobuf", "k8s", 415, "application/json, application/yaml"},
      {"application/yaml", "apiVersion: example.com/v1beta1", 400, "Object 'Kind' is missing"},
      {"application/yaml", "kind: Widget", 400, "the API version in the data ()"},
      {"application/json", "{", 400, "unrecognized (must be of type Widget)"},
      {"application/yaml", "{apiVersion: example.com/v1beta1, kind: Widget, metadata: 3}", 400,
       R"(Widget in version "v1beta1" cannot be handled as a Widget: metadata)"},
  };
  const Route route = WidgetRoute("POST", "v1beta1/namespaces/a/widgets");
  for (const auto& c : cases) {
    SCOPED_TRACE(c.body);
    v1::CustomObject object;
    std::vector<std::string> warnings;
    const absl::Status status =
        DecodeCustomBody(RequestWithBody(c.media_type, c.body), *route.served,
                         FieldValidation::kWarn, object, warnings);
    EXPECT_EQ(DetailsOf(status).http_code, c.code);
    EXPECT_THAT(std::string(status.message()), HasSubstr(c.message));
  }
}

TEST(CustomKindsTest, AnApplyInJsonIsPassedOnUnlessYamlWouldReadItOtherwise) {
  const struct {
    const char* body;
    const char* want;
    size_t warnings = 0;
  } cases[] = {
      {R"({"a": [1, 2.5]})", R"({"a": [1, 2.5]})"},
      {R"({"a": [2.0]})", R"({"a":[2]})"},
      {R"({"a": {"b": 1}, "a": {"c": 1}})", R"({"a":{"c":1}})", 1},
      {"{a: yes}", R"({"a":true})"},
  };
  const Route route = WidgetRoute("PATCH", "v1/namespaces/a/widgets/b");
  for (const auto& c : cases) {
    SCOPED_TRACE(c.body);
    std::vector<std::string> warnings;
    const HttpRequest request = RequestWithBody("application/apply-patch+yaml", c.body);
    const Write::Action apply =
        DecodePatch(request, route, FieldValidation::kWarn, warnings).value();
    EXPECT_EQ(std::get<Write::Apply>(apply).json, c.want);
    EXPECT_EQ(warnings.size(), c.warnings);
  }
}

// Returns a list of one widget, which is rendered after its route has gone.
std::string WidgetListText(Format::View view) {
  v1::CustomObject widget;
  widget.set_api_version("example.com/v1");
  widget.set_kind("Widget");
  widget.mutable_metadata()->set_name("a");
  widget.set_content(R"({"spec":{"oiled":true,"size":1.5}})");
  Route route = WidgetRoute("GET", "v1/widgets");
  CountedPage page;
  page.objects.push_back(Object::FromBytes(*route.kind, Encode(widget)));
  ListRenderer list(*route.served, std::move(page), {.view = view}, absl::UnixEpoch());
  route = Route();
  return list.NextChunk();
}

TEST(CustomKindsTest, AListHasItsOwnKindAndItsItemsHaveTheirs) {
  const std::string list = WidgetListText(Format::View::kObject);
  EXPECT_THAT(list, testing::StartsWith(R"({"kind":"Widgetry","apiVersion":"example.com/v1")"));
  EXPECT_THAT(list, HasSubstr(R"("items":[{"apiVersion":"example.com/v1","kind":"Widget")"));
}

TEST(CustomKindsTest, ATableHasTheTypesOfTheDefinition) {
  const std::string table = WidgetListText(Format::View::kTable);
  EXPECT_THAT(table, HasSubstr(R"({"name":"Size","type":"number","format":"float")"));
  EXPECT_THAT(table, HasSubstr(R"("priority":3)"));
  EXPECT_THAT(table, HasSubstr(R"({"name":"Name","type":"string","format":"",)"));
  EXPECT_THAT(table, HasSubstr(R"("cells":["a",1.5,true,null])"));
}

TEST(CustomKindsTest, ABookmarkIsInTheVersionOfItsWatch) {
  const Route route = WidgetRoute("GET", "v1beta1/widgets");
  WatchEventWriter events(*route.served, {.revision = 7, .bookmarks = true}, Format());
  const Json bookmark = ParseJson(events.WriteBookmark()).value().at("object");
  EXPECT_EQ(StringMember(bookmark, "apiVersion"), "example.com/v1beta1");
  EXPECT_EQ(StringMember(bookmark, "kind"), "Widget");
  EXPECT_EQ(StringMember(bookmark.at("metadata"), "resourceVersion"), "7");
}

}  // namespace
}  // namespace pinnace::api_server::rest
