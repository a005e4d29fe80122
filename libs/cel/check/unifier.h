#pragma once

#include <cstddef>
#include <deque>
#include <utility>
#include <vector>

#include <absl/types/span.h>

#include "libs/cel/type.h"

namespace pinnace::cel {

// Infers what type variables stand for, and owns the types that inference makes.
//
//   const Type* item = unifier.NewVariable();
//   unifier.Unify(kIntType, *item);  // true
//   unifier.Resolve(*item)           // int
//
// A short expression can have a type of exponential size, so the effort is bounded. Once it is
// exhausted, the answers mean nothing.
class Unifier {
 public:
  const Type* Keep(const Type& type);
  const Type* NewVariable();

  // Whether a value of type `given` may be used as `wanted`. If so, binds the variables in both.
  bool Unify(const Type& given, const Type& wanted);

  // Matches arguments to a signature, whose variables are numbered 0 and 1 and are its own.
  // Returns the type of the result, or null, binding nothing, if the arguments do not fit.
  const Type* Apply(absl::Span<const Type* const> parameters, const Type& result,
                    absl::Span<const Type* const> arguments);

  // Returns the type of a collection that has values of both types.
  const Type* Join(const Type& a, const Type& b);

  // Returns `type` with each variable replaced by what it is bound to.
  const Type* Resolve(const Type& type) { return Substitute(type, /*unbound=*/nullptr, 0); }
  // Like Resolve(), but also replaces each unbound variable by dyn.
  const Type* Finish(const Type& type) { return Substitute(type, &kDynType, 0); }

  bool exhausted() const { return effort_ > kMaxEffort; }

 private:
  static constexpr size_t kMaxEffort = 5'000'000;
  static constexpr int kMaxDepth = 2000;

  // Counts a step at this depth of recursion, and returns whether it may be taken.
  bool Step(int depth);
  const Type* Instantiate(const Type& type, const Type* (&variables)[2]);
  const Type* Substitute(const Type& type, const Type* unbound, int depth);
  bool Fits(const Type& given, const Type& wanted, int depth);
  bool Bind(const Type& variable, const Type& type, int depth);
  bool Mentions(const Type& type, const Type& variable, int depth);
  void SetBinding(const Type& variable, const Type& type);
  // Keeps the bindings made since the last call if `keep` is true, and otherwise undoes them.
  void Settle(bool keep);

  std::deque<Type> types_;
  std::vector<const Type*> bindings_;              // By variable; null while it is unbound.
  std::vector<std::pair<int, const Type*>> undo_;  // Variables, with their previous bindings.
  size_t effort_ = 0;
};

}  // namespace pinnace::cel
