#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>
#include <absl/types/span.h>

#include "libs/cel/context.h"
#include "libs/cel/type.h"
#include "libs/cel/value.h"

// The Common Expression Language, with the libraries and the costs that Kubernetes 1.34 gives to
// a new expression.
//
//   const absl::StatusOr<Program> program = Program::Compile("self < 5", {{"self", &kIntType}});
//   Context context;
//   program->Evaluate({Value::Int(3)}, context)  // true
//
// An expression passes through syntax/ (lexer, parser, macros), check/ (types, literals, estimated
// cost) and eval/ (a plan of steps). functions/ has each function's signature, code and cost.
namespace pinnace::cel {

class Step;

struct Variable {
  absl::string_view name;
  const Type* type = &kDynType;
};

// A compiled expression. It is immutable, so any thread may evaluate it.
class Program {
 public:
  // An error is InvalidArgument, and shows the line, the column and the text around the mistake.
  // Neither `source` nor the variables' types need outlive the program.
  static absl::StatusOr<Program> Compile(absl::string_view source,
                                         absl::Span<const Variable> variables);

  // The kind of the result's type, which is kDyn if only evaluation can tell.
  Kind result_kind() const { return result_kind_; }
  // Whether the expression mentions the variable at this index of those given to Compile().
  bool Uses(size_t variable) const { return used_[variable]; }
  // Kubernetes' estimate of the most that an evaluation can cost, given each type's max_size.
  uint64_t max_cost() const { return max_cost_; }

  // Takes one value for each variable. The result may point into those, `context` or this program.
  // It is an error if the context has stopped.
  Value Evaluate(absl::Span<const Value> variables, Context& context) const;

 private:
  Program() = default;

  std::unique_ptr<Context> memory_;  // It holds the steps and the constants.
  const Step* root_ = nullptr;
  size_t slots_ = 0;  // How many variables, the macros' included, can be in scope at once.
  std::vector<bool> used_;
  Kind result_kind_ = Kind::kDyn;
  uint64_t max_cost_ = 0;
};

}  // namespace pinnace::cel
