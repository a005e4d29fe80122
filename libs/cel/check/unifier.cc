#include "libs/cel/check/unifier.h"

namespace pinnace::cel {
namespace {

bool IsOpen(const Type& type) { return type.kind == Kind::kDyn || type.kind == Kind::kVariable; }

bool AcceptsNull(const Type& type) {
  switch (type.kind) {
    case Kind::kNull:
    case Kind::kObject:
    case Kind::kOpaque:
    case Kind::kOptional:
    case Kind::kDuration:
    case Kind::kTimestamp:
      return true;
    default:
      return false;
  }
}

// Whether `a` says no more about a value than `b` does, as list(dyn) says no more than list(int).
bool IsAsGeneral(const Type& a, const Type& b) {
  if (IsOpen(a)) return true;
  if (a.kind != b.kind) return false;
  if (a.kind == Kind::kType) return true;
  const auto [first, second] = a.parameters;
  if (first == nullptr) return SameType(a, b);
  return IsAsGeneral(*first, *b.parameters[0]) &&
         (second == nullptr || IsAsGeneral(*second, *b.parameters[1]));
}

const Type& MoreGeneral(const Type& a, const Type& b) { return IsAsGeneral(a, b) ? a : b; }

}  // namespace

const Type* Unifier::Keep(const Type& type) {
  constexpr size_t kEffortOfKeeping = 8;
  effort_ += kEffortOfKeeping;
  return &types_.emplace_back(type);
}

const Type* Unifier::NewVariable() {
  const int number = static_cast<int>(bindings_.size());
  bindings_.push_back(nullptr);
  return Keep({.kind = Kind::kVariable, .name = "dyn", .variable = number});
}

bool Unifier::Unify(const Type& given, const Type& wanted) {
  const bool fits = Fits(given, wanted, 0);
  Settle(fits);
  return fits;
}

const Type* Unifier::Apply(absl::Span<const Type* const> parameters, const Type& result,
                           absl::Span<const Type* const> arguments) {
  const Type* variables[2] = {};
  bool fits = parameters.size() == arguments.size();
  for (size_t i = 0; fits && i < parameters.size(); ++i) {
    fits = Fits(*arguments[i], *Instantiate(*parameters[i], variables), 0);
  }
  Settle(fits);
  return fits ? Resolve(*Instantiate(result, variables)) : nullptr;
}

const Type* Unifier::Join(const Type& a, const Type& b) {
  return Unify(a, b) ? &MoreGeneral(a, b) : &kDynType;
}

bool Unifier::Step(int depth) {
  effort_ += depth > kMaxDepth ? kMaxEffort : 1;
  return !exhausted();
}

const Type* Unifier::Instantiate(const Type& type, const Type* (&variables)[2]) {
  if (type.kind == Kind::kVariable) {
    if (variables[type.variable] == nullptr) variables[type.variable] = NewVariable();
    return variables[type.variable];
  }
  Type copy = type;
  for (const Type*& parameter : copy.parameters) {
    if (parameter != nullptr) parameter = Instantiate(*parameter, variables);
  }
  return copy.parameters == type.parameters ? &type : Keep(copy);
}

const Type* Unifier::Substitute(const Type& type, const Type* unbound, int depth) {
  if (!Step(depth)) return &kDynType;
  if (type.kind == Kind::kVariable) {
    const Type* binding = bindings_[type.variable];
    if (binding != nullptr) return Substitute(*binding, unbound, depth + 1);
    return unbound == nullptr ? &type : unbound;
  }
  Type copy = type;
  for (const Type*& parameter : copy.parameters) {
    if (parameter != nullptr) parameter = Substitute(*parameter, unbound, depth + 1);
  }
  return copy.parameters == type.parameters ? &type : Keep(copy);
}

bool Unifier::Fits(const Type& given, const Type& wanted, int depth) {
  if (!Step(depth)) return false;
  if (wanted.kind == Kind::kVariable) {
    if (Bind(wanted, given, depth + 1)) return true;
    if (bindings_[wanted.variable] != nullptr) return false;
  }
  if (given.kind == Kind::kVariable) return Bind(given, wanted, depth + 1);
  if (given.kind == Kind::kDyn || wanted.kind == Kind::kDyn) return true;
  if (given.kind == Kind::kNull) return AcceptsNull(wanted);
  if (wanted.kind == Kind::kNull) return AcceptsNull(given);
  if (given.kind != wanted.kind) return false;
  if (given.kind == Kind::kType) return true;
  const auto [first, second] = given.parameters;
  if (first == nullptr) return SameType(given, wanted);
  return Fits(*first, *wanted.parameters[0], depth + 1) &&
         (second == nullptr || Fits(*second, *wanted.parameters[1], depth + 1));
}

// A variable that is already bound is widened, so that it stands for both types.
bool Unifier::Bind(const Type& variable, const Type& type, int depth) {
  if (SameType(variable, type)) return true;
  const Type* bound = bindings_[variable.variable];
  if (bound != nullptr && !Fits(type, *bound, depth)) return false;
  const Type& widened = bound == nullptr ? type : MoreGeneral(type, *bound);
  if (Mentions(widened, variable, depth)) return bound != nullptr;
  SetBinding(variable, widened);
  return true;
}

bool Unifier::Mentions(const Type& type, const Type& variable, int depth) {
  if (!Step(depth)) return true;
  if (type.kind == Kind::kVariable) {
    if (type.variable == variable.variable) return true;
    const Type* binding = bindings_[type.variable];
    return binding != nullptr && Mentions(*binding, variable, depth + 1);
  }
  for (const Type* parameter : type.parameters) {
    if (parameter != nullptr && Mentions(*parameter, variable, depth + 1)) return true;
  }
  return false;
}

void Unifier::SetBinding(const Type& variable, const Type& type) {
  undo_.emplace_back(variable.variable, bindings_[variable.variable]);
  bindings_[variable.variable] = &type;
}

void Unifier::Settle(bool keep) {
  while (!keep && !undo_.empty()) {
    bindings_[undo_.back().first] = undo_.back().second;
    undo_.pop_back();
  }
  undo_.clear();
}

}  // namespace pinnace::cel
