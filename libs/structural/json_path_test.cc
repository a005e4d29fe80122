// The expected values of the tables were recorded from Kubernetes 1.34.3.
#include "libs/structural/json_path.h"

#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/structural/testing/schemas.h"

namespace pinnace {
namespace {

TEST(JsonPathTest, SelectsTheFirstValue) {
  const Json object = ObjectWithV(
      "{a: {'b.c': dot, 'n': 1.5}, l: [{t: A, s: x, 'n': 1, ok: true}, {t: B, s: 'y', 'n': 2, ok: "
      "false}, {s: z}]}");
  const struct {
    std::string path;
    std::string want;
  } cases[] = {
      {".v.a.n", "1.5"},
      {R"(.v.a.b\.c)", R"("dot")"},
      {R"(.v.a['b\.c'])", R"("dot")"},
      {".v.a['b.c']", "none"},
      {".v.none", "none"},
      {".v.l[1].s", R"("y")"},
      {".v.l[-1].s", R"("z")"},
      {".v.l[3].s", "none"},
      {".v.l[1:].s", R"("y")"},
      {".v.l[1:9].s", "none"},
      {".v.l[*].s", R"("x")"},
      {".v.l[2,0].s", R"("z")"},
      {".v.l.*.s", R"("x")"},
      {".v..t", R"("A")"},
      {R"(.v.l[?(@.t=="B")].s)", R"("y")"},
      {".v.l[?(@.t != 'A')].s", R"("y")"},
      {".v.l[?(@.n>1)].s", R"("y")"},
      {".v.l[?(@.n>1.5)].s", "none"},
      {".v.l[?(@.ok==false)].s", R"("y")"},
      {".v.l[?(@.t)].s", R"("x")"},
      {R"(.v.l[?(@.t=="C")].s)", "none"},
      {".v.a[0]", "none"},
      {".v.a[?(@.n)]", "none"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.path);
    const absl::StatusOr<JsonPath> path = JsonPath::Parse(c.path);
    ASSERT_TRUE(path.ok()) << path.status();
    const Json* first = path->First(object);
    EXPECT_EQ(first != nullptr ? WriteJson(*first) : "none", c.want);
  }
}

TEST(JsonPathTest, RefusesAMalformedPath) {
  for (const char* text : {".a[", ".a[b]", ".a[1:2:3:4]", ".a[?(@.b", ".a[?(@.b=='c)]", ".a b"}) {
    EXPECT_FALSE(JsonPath::Parse(text).ok()) << text;
  }
}

}  // namespace
}  // namespace pinnace
