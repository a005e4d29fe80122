// JSON and YAML as text, apart from any kind.
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/text/json.h"
#include "libs/text/yaml.h"
#include "tests/support/status_matchers.h"

namespace pinnace {
namespace {

using test::FailsWith;
using test::IsOk;
using testing::HasSubstr;

constexpr absl::StatusCode kInvalid = absl::StatusCode::kInvalidArgument;

struct Case {
  std::string text;
  std::string want;
};

std::string Shown(const absl::StatusOr<Document>& document) {
  if (!document.ok()) return std::string(document.status().message());
  std::string text = WriteJson(document->value);
  for (const DuplicateKey& key : document->duplicates) {
    absl::StrAppend(&text, " ", key.merged ? "merged " : "twice ", key.path, "@", key.line);
  }
  return text;
}

std::string Repeated(absl::string_view text, int times) {
  return absl::StrJoin(std::vector<absl::string_view>(times, text), "");
}

TEST(JsonTest, ReadsABodyAsKubernetesDoes) {
  const Case cases[] = {
      {"[0.1, -5, 9223372036854775807, 1e21, true, null]",
       "[0.1,-5,9223372036854775807,1e+21,true,null]"},
      {"\"caf\xe9\"", "\"caf\ufffd\""},
      {R"("\ud83d \ude00 \ud83d\ude00 \\ud83d")", "\"\ufffd \ufffd \U0001f600 \\\\ud83d\""},
      {R"("<\u0001\n\u2028€")", R"("\u003c\u0001\n\u2028€")"},
      {"{\"a\":[{\"b\":1,\n\"b\":2}]}", R"({"a":[{"b":2}]} twice a[0].b@2)"},
      {R"({"a":{"b":1},"a":{"c":2}})", R"({"a":{"b":1,"c":2}} twice a@1)"},
      {"{\"a\":1,\n}", "line 2: JSON allows no comma before }"},
      {"{}\n{}", "line 2: there is more text after the JSON value"},
      {"[1e400]", "line 1: a number is out of range"},
      {"[NaN]", "line 1: invalid JSON at 'NaN]'"},
      {"", "line 1: expected JSON, found nothing"},
      {"\ufeff{}",
       "line 1: invalid JSON at '\ufeff{}'; remove the invisible byte-order mark (U+FEFF)"},
  };
  for (const Case& c : cases) EXPECT_EQ(Shown(ParseJsonBody(c.text)), c.want) << c.text;
}

TEST(JsonTest, SortsAndIndents) {
  EXPECT_EQ(WriteJson(ParseJson(R"({"b":[1],"a":{}})").value(), kKubectlJson),
            "{\n    \"a\": {},\n    \"b\": [\n        1\n    ]\n}");
}

TEST(YamlTest, TypesValuesAsKubectlDoes) {
  const Case cases[] = {
      {"[yes, On, n, ~, '', 'no', yEs]", R"([true,true,false,null,"","no","yEs"])"},
      {"[0644, 0o17, 089, 1_000, 0x1F, -0b11, +1]", "[420,15,89,1000,31,-3,1]"},
      {"[1e3, .5, 1., 1e21, 1e400, 0x, 1.2.3]", R"([1000,0.5,1,1e+21,"1e400","0x","1.2.3"])"},
      {"[2024-05-01, '12:30']", R"(["2024-05-01","12:30"])"},
      {"[!!str 010, !!float 1, !x 1, !!binary aGk=]", R"(["010",1,"1","hi"])"},
      {"{yes: a, 010: b, 1.5: c, 1000000.0: d}", R"({"true":"a","8":"b","1.5":"c","1e+06":"d"})"},
      {"a: {b: 1}\na: {c: 2}", R"({"a":{"c":2}} twice a@2)"},
      {"- &x {a: 1, b: 1}\n- <<: *x\n  b: 2", R"([{"a":1,"b":1},{"a":1,"b":2}] merged [1].b@3)"},
      {"<<: [{a: 1}, {a: 2}]", R"({"a":1} merged a@1)"},
      {"a: |\r\n  b\r\n---\r\n[", R"({"a":"b\n"})"},
      {std::string("\xff\xfe\x61\0", 4), R"("a")"},
      {"# nothing", "null"},
      {R"(["it\'s", "a\\'b", "a\\\'b", 'a\', 'a\'' b', a\'b])",
       R"(["it's","a\\'b","a\\'b","a\\","a\\' b","a\\'b"])"},
      {"[{a: foo:, b: c}, [foo:], {a: foo:}, {a:, b: c}, {\"a\":, b: c}]",
       R"([{"a":"foo:","b":"c"},["foo:"],{"a":"foo:"},{"a:":null,"b":"c"},{"a":null,"b":"c"}])"},
      {"a: |\n  \\' [[:alpha:]] {a:} a:,\nb: '[:]'",
       R"({"a":"\\' [[:alpha:]] {a:} a:,\n","b":"[:]"})"},
      {R"(["\U0010ffff", U0010FfFf, ':,'])", "[\"\U0010FFFF\",\"U0010FfFf\",\":,\"]"},
  };
  for (const Case& c : cases) EXPECT_EQ(Shown(ParseFirstYaml(c.text)), c.want) << c.text;
}

TEST(YamlTest, RefusesWithALineAndAFix) {
  std::string doubling = "x0: &x0 {a: b}\n";
  for (int i = 1; i <= 40; ++i) {
    absl::StrAppend(&doubling, "x", i, ": &x", i, " {<<: [*x", i - 1, ", *x", i - 1, "]}\n");
  }
  const Case cases[] = {
      {"a:\n\tb: 1", "indent with spaces, not tabs"},
      {"a: 1\nb: *c", "line 2: *c has no anchor"},
      {"a: &a {b: *a}", "inside its own anchor"},
      {"a: b\nc: caf\xe9 ", "line 2: invalid YAML"},
      {"a: {{ .Values.a }}", "render it first"},
      {"a: .inf", "put it in quotes"},
      {"a: !!int b", "!!tag"},
      {"<<: 1", "needs a map"},
      {doubling, "aliases expand to too much"},
      {absl::StrCat("[&a ", std::string(100'000, 'x'), Repeated(", *a", 200), "]"), "too much"},
      {Repeated("- ", 20'000), "10000 levels"},
  };
  for (const Case& c : cases) {
    EXPECT_THAT(ParseYaml(c.text), FailsWith(kInvalid, c.want)) << c.text.substr(0, 40);
  }
}

TEST(YamlTest, WritesAsKubectlDoes) {
  const Json value = ParseJson(R"({"a10":"yes","a2":"","B":"a\nb\n\n","_":"12:30",".":{},
      "1":"a: b","ip":"10.0.0.1:80","t":"2024-05-01T10:00:00Z","z":[[1],{"a":0.5}]})")
                         .value();
  EXPECT_EQ(WriteYaml(value), R"(.: {}
_: "12:30"
"1": 'a: b'
B: |+
  a
  b

a2: ""
a10: "yes"
ip: 10.0.0.1:80
t: "2024-05-01T10:00:00Z"
z:
- - 1
- a: 0.5
)");
}

TEST(NestingTest, StopsAtTheLimitOfKubernetes) {
  const std::string deepest = Repeated("{\"a\":", kMaxNesting) + "1" + Repeated("}", kMaxNesting);
  const absl::StatusOr<Json> json = ParseJson(deepest);
  ASSERT_THAT(json, IsOk());
  EXPECT_TRUE(WriteJson(Json(*json)) == deepest);
  EXPECT_THAT(ParseJson("[" + deepest + "]"), FailsWith(kInvalid, "10000 levels"));
  EXPECT_THAT(Shown(ParseFirstYaml(Repeated("- ", kMaxNesting) + "a")), HasSubstr("[\"a\"]"));
  EXPECT_THAT(ParseFirstYaml(Repeated("[", 9000) + Repeated("]", 9000)), IsOk());
}

}  // namespace
}  // namespace pinnace
