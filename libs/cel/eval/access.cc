#include <cmath>
#include <optional>
#include <string>

#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/cel/collections.h"
#include "libs/cel/eval/steps.h"
#include "libs/cel/functions/standard/conversions.h"

namespace pinnace::cel {
namespace {

class Constant final : public Step {
 public:
  explicit Constant(Value value) : value_(value) {}

  Value Evaluate(Frame& /*frame*/) const override { return value_; }
  const Value* constant() const override { return &value_; }

 private:
  const Value value_;
};

class ReadVariable final : public Step {
 public:
  ReadVariable(size_t slot, uint64_t cost) : slot_(slot), cost_(cost) {}

  Value Evaluate(Frame& frame) const override {
    frame.context.Charge(cost_);
    return frame.slots[slot_];
  }

 private:
  const size_t slot_;
  const uint64_t cost_;
};

bool IsKey(Value value) {
  return value.is(Kind::kString) || value.is(Kind::kInt) || value.is(Kind::kUint) ||
         value.is(Kind::kBool) || value.is(Kind::kDouble);
}

// An index may be any number that is whole.
std::optional<Value> FindItem(const List& list, Value index, Context& context) {
  double position = 0.5;
  if (index.is(Kind::kInt)) position = static_cast<double>(index.int64());
  if (index.is(Kind::kUint)) position = static_cast<double>(index.uint64());
  if (index.is(Kind::kDouble)) position = index.real();
  if (position != std::trunc(position)) return Value::Error("unsupported index in list");
  if (position < 0 || position >= static_cast<double>(list.size())) return std::nullopt;
  return list.At(static_cast<size_t>(position), context);
}

std::optional<Value> FindPart(Value container, Value key, Context& context) {
  if (key.is_error()) return key;
  if (!IsKey(key)) return Value::Error("invalid type of key");
  if (container.is(Kind::kMap)) return Lookup(container.map(), key, context);
  if (container.is(Kind::kList)) return FindItem(container.list(), key, context);
  return std::nullopt;
}

Value MissingPart(Value container, Value key, Context& context) {
  constexpr size_t kMaxKeyBytes = 200;
  const std::string name =
      key.is(Kind::kString) ? std::string(Truncate(key.text(), kMaxKeyBytes)) : ScalarToString(key);
  return context.NewError(
      absl::StrCat(container.is(Kind::kList) ? "index out of bounds: " : "no such key: ", name));
}

// An access to an optional looks inside it, and is optional itself.
class ReadPart final : public Step {
 public:
  explicit ReadPart(const Access& access) : access_(access) {}

  Value Evaluate(Frame& frame) const override {
    Context& context = frame.context;
    Value container = access_.operand->Evaluate(frame);
    context.Charge(access_.extra_cost);
    if (container.is_error()) return container;
    const bool is_test = access_.mode == Access::Mode::kTest;
    const bool is_optional =
        access_.mode == Access::Mode::kOptional || container.is(Kind::kOptional);
    if (container.is(Kind::kOptional)) {
      if (container.optional() == nullptr) return is_test ? Value::Bool(false) : container;
      container = *container.optional();
    }

    const Value key = access_.key->Evaluate(frame);
    const bool needs_int =
        !is_optional && container.is(Kind::kList) && container.list().NeedsIntIndex();
    const bool is_unfit = needs_int && (key.is(Kind::kUint) || key.is(Kind::kDouble));
    const std::optional<Value> part =
        is_unfit ? Value::Error("unsupported index in list") : FindPart(container, key, context);
    if (part || !is_optional) context.Charge(1);
    if (part && part->is_error()) return *part;
    if (is_test) return Value::Bool(part.has_value());
    if (is_optional) return part ? context.NewOptional(*part) : Value::None();
    return part ? *part : MissingPart(container, key, context);
  }

 private:
  const Access access_;
};

}  // namespace

const Step* ConstantStep(Value value, Context& memory) { return &memory.New<Constant>(value); }

const Step* VariableStep(size_t slot, uint64_t cost, Context& memory) {
  return &memory.New<ReadVariable>(slot, cost);
}

const Step* AccessStep(const Access& access, Context& memory) {
  return &memory.New<ReadPart>(access);
}

}  // namespace pinnace::cel
