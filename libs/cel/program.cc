#include "libs/cel/program.h"

#include <utility>

#include <absl/container/inlined_vector.h>

#include "libs/cel/check/checker.h"
#include "libs/cel/check/estimate.h"
#include "libs/cel/check/literals.h"
#include "libs/cel/check/unifier.h"
#include "libs/cel/eval/planner.h"
#include "libs/cel/eval/step.h"
#include "libs/cel/functions/cost.h"
#include "libs/cel/syntax/parser.h"
#include "libs/cel/syntax/problem.h"

namespace pinnace::cel {

absl::StatusOr<Program> Program::Compile(absl::string_view source,
                                         absl::Span<const Variable> variables) {
  Program program;
  constexpr size_t kMaxProgramBytes = size_t{16} << 20;
  program.memory_ = std::make_unique<Context>(Limits{.cost = kEndless, .bytes = kMaxProgramBytes});
  Problem problem;
  Expr root = Parse(source, *program.memory_, problem);
  if (problem.found()) return problem.ToStatus(source);

  Unifier types;
  Usage usage = CheckTypes(root, variables, types, problem);
  if (!problem.found()) CheckLiterals(root, problem);
  if (problem.found()) return problem.ToStatus(source);

  program.root_ = Plan(root, *program.memory_, problem);
  if (problem.found()) return problem.ToStatus(source);
  program.slots_ = usage.slots;
  program.used_ = std::move(usage.variables);
  program.result_kind_ = root.type->kind;
  program.max_cost_ = EstimateCost(root, variables);
  return program;
}

Value Program::Evaluate(absl::Span<const Value> variables, Context& context) const {
  absl::InlinedVector<Value, 8> slots(variables.begin(), variables.end());
  slots.resize(slots_);
  Frame frame = {context, slots.data()};
  const Value result = root_->Evaluate(frame);
  if (context.over_cost()) return Value::Error("operation cancelled: actual cost limit exceeded");
  if (context.stopped()) {
    return Value::Error("operation cancelled: it takes too much time or memory");
  }
  return result;
}

}  // namespace pinnace::cel
