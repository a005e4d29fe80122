#include <optional>
#include <vector>

#include "libs/cel/collections.h"
#include "libs/cel/eval/steps.h"

namespace pinnace::cel {
namespace {

// Takes a macro's variables through its range.
class Turns {
 public:
  Turns(const Loop& loop, Frame& frame)
      : loop_(loop), frame_(frame), range_(loop.range->Evaluate(frame)) {
    if (range_.is(Kind::kList)) count_ = range_.list().size();
    if (range_.is(Kind::kMap)) count_ = range_.map().size();
  }

  // The error of a range that is not a list or a map.
  std::optional<Value> error() const {
    if (range_.is(Kind::kList) || range_.is(Kind::kMap)) return std::nullopt;
    return AsError(range_);
  }
  bool has_more() const { return next_ < count_; }

  // Binds the variables for the next turn, and returns whether there is one.
  bool Next() {
    Context& context = frame_.context;
    if (!has_more() || !context.Work(1)) return false;
    Value* variables = frame_.slots + loop_.slot;
    if (range_.is(Kind::kMap)) {
      variables[0] = range_.map().KeyAt(next_, context);
      if (loop_.has_two_variables) {
        variables[1] = Lookup(range_.map(), variables[0], context).value_or(Value());
      }
    } else if (loop_.has_two_variables) {
      variables[0] = Value::Int(static_cast<int64_t>(next_));
      variables[1] = range_.list().At(next_, context);
    } else {
      variables[0] = range_.list().At(next_, context);
    }
    ++next_;
    return true;
  }

 private:
  const Loop& loop_;
  Frame& frame_;
  const Value range_;
  size_t count_ = 0;
  size_t next_ = 0;
};

// all() and exists(), which treat errors as `&&` and `||` do.
class Quantify final : public Step {
 public:
  explicit Quantify(const Loop& loop) : loop_(loop), cost_(CostOfLoop(loop.macro)) {}

  Value Evaluate(Frame& frame) const override {
    Turns turns(loop_, frame);
    if (turns.error()) return *turns.error();
    frame.context.Charge(cost_.end);
    const bool decisive = loop_.macro == Macro::kExists;
    Value result = Value::Bool(!decisive);
    while (turns.Next()) {
      frame.context.Charge(cost_.each_turn);
      const Value value = loop_.body->Evaluate(frame);
      if (value.is(Kind::kBool) && value.boolean() == decisive) {
        // Kubernetes begins another turn before it sees that the result is settled.
        if (turns.has_more()) frame.context.Charge(cost_.each_turn - 1);
        return value;
      }
      if (!value.is(Kind::kBool) && !result.is_error()) result = AsError(value);
    }
    return result;
  }

 private:
  const Loop loop_;
  const LoopCost cost_;
};

// What the macros that go through their whole range make of the turns that pass the filter.
class Collector {
 public:
  Collector(Macro macro, Context& context) : macro_(macro), context_(context) {
    if (macro == Macro::kTransformMap || macro == Macro::kTransformMapEntry) {
      map_ = &context.New<BuiltMap>();
    }
  }

  // Adds a turn, given its first variable and its body's value. Returns an error or null.
  Value Add(Value variable, Value body) {
    if (body.is_error()) return body;
    if (macro_ == Macro::kTransformMap) return Insert(variable, body);
    if (macro_ == Macro::kTransformMapEntry) return InsertAll(body);
    items_.push_back(body);
    return {};
  }

  Value Finish() const {
    if (macro_ == Macro::kExistsOne) return Value::Bool(items_.size() == 1);
    return map_ == nullptr ? NewList(items_, context_) : Value::Of(*map_);
  }

 private:
  Value Insert(Value key, Value value) {
    if (key.is_error()) return key;
    if (!Lookup(*map_, key, context_) && map_->Set(key, value, context_)) return {};
    return Value::Error("insert failed: a key is repeated");
  }

  Value InsertAll(Value entries) {
    if (!entries.is(Kind::kMap)) return NoSuchOverload();
    for (size_t i = 0; i < entries.map().size() && context_.Work(1); ++i) {
      const Value key = entries.map().KeyAt(i, context_);
      const Value outcome = Insert(key, Lookup(entries.map(), key, context_).value_or(Value()));
      if (outcome.is_error()) return outcome;
    }
    return {};
  }

  const Macro macro_;
  Context& context_;
  std::vector<Value> items_;
  BuiltMap* map_ = nullptr;
};

// exists_one(), filter(), map() and the transforms, which any error ends.
class Collect final : public Step {
 public:
  explicit Collect(const Loop& loop) : loop_(loop), cost_(CostOfLoop(loop.macro)) {
    if (loop.macro == Macro::kExistsOne || loop.macro == Macro::kFilter) {
      loop_.filter = loop.body;
      loop_.body = nullptr;
    } else if (loop.macro == Macro::kMap && loop.body->constant() != nullptr) {
      cost_.each_result -= kNewListCost;  // A list of one constant is a constant.
    }
  }

  Value Evaluate(Frame& frame) const override {
    Turns turns(loop_, frame);
    if (turns.error()) return *turns.error();
    frame.context.Charge(cost_.end);
    Collector collector(loop_.macro, frame.context);
    while (turns.Next()) {
      if (loop_.filter != nullptr) {
        const Value passes = loop_.filter->Evaluate(frame);
        if (!passes.is(Kind::kBool)) return AsError(passes);
        if (!passes.boolean()) continue;
      }
      frame.context.Charge(cost_.each_result);
      const Value variable = frame.slots[loop_.slot];
      const Value outcome =
          collector.Add(variable, loop_.body == nullptr ? variable : loop_.body->Evaluate(frame));
      if (outcome.is_error()) return outcome;
    }
    return collector.Finish();
  }

 private:
  Loop loop_;  // Its body is null if the result of a turn is the variable itself.
  LoopCost cost_;
};

// optMap() and optFlatMap().
class MapOptional final : public Step {
 public:
  explicit MapOptional(const Loop& loop) : loop_(loop) {}

  Value Evaluate(Frame& frame) const override {
    Context& context = frame.context;
    const uint64_t cost_before = context.cost();
    const Value optional = loop_.range->Evaluate(frame);
    const uint64_t cost_of_optional = context.cost() - cost_before;
    if (!context.Charge(2)) return Context::Stopped();
    if (!optional.is(Kind::kOptional)) return AsError(optional);
    if (optional.optional() == nullptr) return optional;

    const bool wraps = loop_.macro == Macro::kOptMap;
    context.Charge(cost_of_optional + (wraps ? 1 : 0));  // Kubernetes evaluates the optional again.
    frame.slots[loop_.slot] = *optional.optional();
    const Value result = loop_.body->Evaluate(frame);
    return wraps ? context.NewOptional(result) : result;
  }

 private:
  const Loop loop_;
};

}  // namespace

const Step* MacroStep(const Loop& loop, Context& memory) {
  switch (loop.macro) {
    case Macro::kAll:
    case Macro::kExists:
      return &memory.New<Quantify>(loop);
    case Macro::kOptMap:
    case Macro::kOptFlatMap:
      return &memory.New<MapOptional>(loop);
    default:
      return &memory.New<Collect>(loop);
  }
}

}  // namespace pinnace::cel
