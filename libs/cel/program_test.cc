#include "libs/cel/program.h"

#include <string>

#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/cel/escaping.h"
#include "libs/cel/functions/cost.h"
#include "libs/cel/json_view.h"
#include "libs/text/json.h"

namespace pinnace::cel {
namespace {

using ::testing::HasSubstr;

// Returns the result as %s writes it, or an error's message. `x` is the JSON `input`, of type dyn.
std::string Outcome(const std::string& source, Limits limits = {}, const char* input = "null") {
  const absl::StatusOr<Program> program = Program::Compile(source, {{"x"}});
  if (!program.ok()) return std::string(program.status().message());
  const Json json = ParseJson(input).value();
  Context context(limits);
  const Value result = program->Evaluate({ViewJson(json, context)}, context);
  if (result.is_error()) return absl::StrCat("error: ", result.text());
  const Program print = Program::Compile("'%s'.format([x])", {{"x"}}).value();
  Context printing;
  return std::string(print.Evaluate({result}, printing).text());
}

std::string Times(int count, absl::string_view text) {
  std::string repeated;
  for (int i = 0; i < count; ++i) absl::StrAppend(&repeated, text);
  return repeated;
}

TEST(ProgramTest, Evaluates) {
  const struct {
    const char *source, *want;
  } cases[] = {
      {"1 + 2 * 3 - -4 % 3", "8"},
      {"-9223372036854775808 - 1", "error: integer overflow"},
      {"1 / 0 == 1 || true", "true"},
      {"1 / 0 == 1 && true", "error: division by zero"},
      {"1 < 1.5 && 2u > -1 && dyn(1) == 1.0", "true"},
      {R"('\x41\101\u00e9' + r'\n' + '''it's''')", R"(AAé\nit's)"},
      {"[string(1e6), string(123456.0), string(0.00001)]", R"(["1e+06", "123456", "1e-05"])"},
      {"[3, 1, 2].filter(n, n > 1).map(n, [n])", "[[3], [2]]"},
      {"[0, 1].exists(n, 1 / n == 1)", "true"},
      {"[0, 1].exists_one(n, 1 / n == 1)", "error: division by zero"},
      {"{'a': 1, 'b': 2}.transformMapEntry(k, v, {v: k})", R"({1:"a", 2:"b"})"},
      {"[1, 1].transformMapEntry(i, v, {v: i})", "error: insert failed: a key is repeated"},
      {"{'a': {'b': 1}}.?a.c.orValue(7)", "7"},
      {"[?optional.none(), ?[5].first().optMap(n, n + 1)]", "[6]"},
      {"'née'.split('') + 'a,b,c'.split(',', 2)", R"(["n", "é", "e", "a", "b,c"])"},
      {"'né'.replace('', '-') + 'née'.substring(1, 2)", "-n-é-é"},
      {"'a1b22'.findAll('[0-9]*')", R"(["", "1", "22"])"},
      {"'ab'.matches('(?<name>a)b')", "true"},
      {"'%.1f %e %X'.format([-1234567.25, 0.00125, 'hi'])", "-1,234,567.2 1.250000×10⁻⁰³ 6869"},
      {"timestamp('2024-03-01T00:30:00+01:00') - duration('0.5s')", "2024-03-01T00:29:59.5+01:00"},
      {"timestamp(0).getHours('/etc/localtime')", R"(error: unknown time zone "/etc/localtime")"},
      {"google.protobuf.Duration{nanos: 500000000, seconds: 1}", "1.5s"},
      {"url('https://h:1/a b?k=1&k=%32').getQuery()", R"({"k":["1", "2"]})"},
      {"[quantity('1k').isInteger(), quantity('1000m').isInteger()]", "[true, false]"},
      {"quantity('1Ki').sub(2000).asInteger()", "-976"},
      {"quantity('1e99999').add(1).isInteger()",
       "error: the sum of the quantities has too many digits"},
      {"string(cidr('::1.2.3.4/120').masked())", "::102:300/120"},
      {"semver('1.0.0-rc.2').compareTo(semver('1.0.0-rc.10'))", "-1"},
  };
  for (const auto& c : cases) EXPECT_EQ(Outcome(c.source), c.want) << c.source;
}

TEST(ProgramTest, ViewsJsonWithoutASchema) {
  const char* input = R"({"spec": {"replicas": 3, "ratio": 0.5, "tags": ["a", null]}})";
  const struct {
    const char *source, *want;
  } cases[] = {
      {"x.spec.replicas * 2", "6"},
      {"x.spec.ratio < x.spec.replicas", "true"},
      {"x.spec.tags + x.spec.tags", R"(["a", null, "a", null])"},
      {"has(x.status) ? 1 : size(x.spec)", "3"},
      {"x.status", "error: no such key: status"},
      {"x.spec.tags[2]", "error: index out of bounds: 2"},
      {"x.spec.replicas + x.spec.ratio", "error: no such overload"},
  };
  for (const auto& c : cases) EXPECT_EQ(Outcome(c.source, {}, input), c.want) << c.source;
}

TEST(ProgramTest, ShowsWhereAMistakeIs) {
  EXPECT_EQ(Outcome("true &&\n  'é' + 1 == x"),
            "ERROR: <input>:2:7: found no matching overload for '_+_' applied to '(string, int)'\n"
            " |   'é' + 1 == x\n"
            " | ......^");
  const struct {
    const char *source, *want;
  } cases[] = {
      {"x >", "1:4: Syntax error: expected a value, but found the end"},
      {"x = 1", "1:3: Syntax error: unexpected '='; compare with '=='"},
      {"'\\d'", "1:2: Syntax error: invalid escape"},
      {"y + 1", "1:1: undeclared reference to 'y'"},
      {"[1, 'a']", "1:5: expected type 'int' but found 'string'"},
      {"x.matches('(')", "1:11: invalid regular expression"},
      {"duration('2d')", "1:1: type conversion error"},
      {"'%d'.format(['a'])", "1:14: the clause %d cannot format a value of type string"},
      {"'\xff'", "1:2: the expression is not UTF-8"},
  };
  for (const auto& c : cases) EXPECT_THAT(Outcome(c.source), HasSubstr(c.want));
}

TEST(ProgramTest, RefusesWhatIsTooLongOrDeep) {
  const std::string too_deep = "recursion limit exceeded";
  const struct {
    std::string source, want;
  } cases[] = {
      {Times(100'001, " "), "at most 100000 characters"},
      {Times(90'000, "("), too_deep},
      {Times(90'000, "["), too_deep},
      {Times(20'000, "x?1:"), too_deep},
      {"x" + Times(40'000, ".a"), too_deep},
      {"1" + Times(40'000, "+1"), too_deep},
      {"[1]" + Times(100, ".map(a, {a: a})"), "types are too complex"},
      {Times(249, "(") + "7" + Times(249, ")"), "7"},
      {"true" + Times(10'000, " && true"), "true"},
      {Times(90'001, "!") + "true", "false"},
  };
  for (const auto& c : cases) {
    EXPECT_THAT(Outcome(c.source).substr(0, 100), HasSubstr(c.want)) << c.source.substr(0, 20);
  }
}

TEST(ProgramTest, StopsAtEachLimit) {
  const std::string too_much = "error: operation cancelled: it takes too much time or memory";
  const std::string pairs = "[1, 2, 3].all(a, [1, 2, 3].all(b, a + b > 0))";
  EXPECT_EQ(Outcome(pairs, {.cost = 76}), "true");
  EXPECT_EQ(Outcome(pairs, {.cost = 75}), "error: operation cancelled: actual cost limit exceeded");
  // Each of these doubles its work or its memory at every step, for almost no cost.
  const std::string doubled_list = "[[1]]" + Times(60, ".map(a, a + a)");
  const std::string doubled_tree = "[dyn(1)]" + Times(60, ".map(a, dyn([a, a]))");
  EXPECT_EQ(Outcome(doubled_list, {.bytes = 100'000}), too_much);
  EXPECT_EQ(Outcome(doubled_tree + ".all(a, a == a)", {.work = 100'000}), too_much);
  EXPECT_EQ(Outcome("'%s'.format(" + doubled_tree + ")", {.work = 100'000}), too_much);
  const std::string wrapped = Times(100, "[") + "a" + Times(100, "]");
  EXPECT_EQ(Outcome("[dyn(1)]" + Times(30, ".map(a, dyn(" + wrapped + "))") + ".all(a, a == a)"),
            "error: a value is nested too deeply");
}

TEST(ProgramTest, EstimatesAndChargesCost) {
  Type name = kStringType;
  name.max_size = 40;
  Type names = ListOf(name);
  names.max_size = 5;
  const Json input = {"a", "bbbbbbbbbbbb"};
  const struct {
    const char* source;
    uint64_t estimate, actual;
  } cases[] = {
      {"1 in [1, 2]", 12, 0},
      {"self[0] == 'a'", 3, 3},
      {"self.all(n, n.matches('^[a-z]+$'))", 72, 16},
      {"self.exists(n, n == 'a')", 32, 11},
      {"self.map(n, n + n)", 122, 34},
      {"self.join('-')", 22, 4},
      {"self[0] + string(1)", Traversal(kEndless) + 3, 3},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.source);
    const Program program = Program::Compile(c.source, {{"self", &names}}).value();
    Context context;
    EXPECT_FALSE(program.Evaluate({ViewJson(input, context)}, context).is_error());
    EXPECT_EQ(program.max_cost(), c.estimate);
    EXPECT_EQ(context.cost(), c.actual);
  }
}

TEST(EscapingTest, SpellsNamesAsIdentifiers) {
  const struct {
    const char *name, *want;
  } cases[] = {
      {"plain_name", "plain_name"},
      {"in", "__in__"},
      {"a.b/c-d", "a__dot__b__slash__c__dash__d"},
      {"a__b", "a__underscores__b"},
  };
  for (const auto& c : cases) {
    EXPECT_EQ(EscapeName(c.name), c.want);
    EXPECT_EQ(UnescapeName(c.want), c.name);
  }
  for (const char* name : {"", "3d", "a b", "é"}) EXPECT_EQ(EscapeName(name), std::nullopt) << name;
}

}  // namespace
}  // namespace pinnace::cel
