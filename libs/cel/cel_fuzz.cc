// Any text compiles or is refused, and a program evaluates within its limits to the same result
// each time. A string in the result is UTF-8.
#include <cstddef>
#include <cstdint>

#include "libs/base/log.h"
#include "libs/cel/json_view.h"
#include "libs/cel/program.h"
#include "libs/text/json.h"
#include "libs/text/unicode.h"

namespace pinnace::cel {
namespace {

constexpr Type kFuzzedPorts = ListOf(kIntType);
constexpr Type kFuzzedLabels = MapOf(kStringType, kStringType);

Value EvaluateOnSample(const Program& program, Context& context) {
  // `born` is not of its declared type, as a stored value may not be.
  static const Json sample = *ParseJson(R"({
    "name": "née", "ports": [80, 443, -1], "labels": {"a": "", "b": "c"}, "born": null,
    "list": [1, 2.5, "x", null, true, [], {"k": [{}]}]})");
  const Value value = ViewJson(sample, context);
  return program.Evaluate({value, value}, context);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const Fields fields = {{"name", &kStringType},
                                {"ports", &kFuzzedPorts},
                                {"labels", &kFuzzedLabels},
                                {"born", &kTimestampType}};
  const Type self = {.kind = Kind::kObject, .name = "object", .fields = &fields};
  const absl::string_view source(reinterpret_cast<const char*>(data), size);
  const absl::StatusOr<Program> program = Program::Compile(source, {{"self", &self}, {"any"}});
  if (!program.ok()) return 0;

  constexpr Limits kLimits = {.cost = 20'000, .work = 200'000};
  Context context(kLimits);
  Context again(kLimits);
  const Value result = EvaluateOnSample(*program, context);
  if (EvaluateOnSample(*program, again).kind() != result.kind() || again.cost() != context.cost()) {
    Die("two evaluations differ");
  }
  const bool is_text = result.is(Kind::kString) || result.is_error();
  if (is_text && ValidUtf8Prefix(result.text()) != result.text().size()) Die("a text is not UTF-8");
  return 0;
}

}  // namespace pinnace::cel
