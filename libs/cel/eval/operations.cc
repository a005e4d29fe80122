#include <array>
#include <optional>
#include <vector>

#include "libs/cel/collections.h"
#include "libs/cel/eval/steps.h"

namespace pinnace::cel {
namespace {

// Returns the bytes that a function may go through, whatever it is charged, if given this argument.
size_t BytesOf(Value argument) {
  while (argument.is(Kind::kOptional) && argument.optional() != nullptr) {
    argument = *argument.optional();
  }
  if (argument.is(Kind::kString) || argument.is(Kind::kBytes)) return argument.text().size();
  return argument.is(Kind::kOpaque) ? argument.opaque().bytes() : 0;
}

class CallFunction final : public Step {
 public:
  explicit CallFunction(const Invocation& invocation) : invocation_(invocation) {}

  Value Evaluate(Frame& frame) const override {
    Context& context = frame.context;
    std::array<Value, kMaxArguments> values;
    std::optional<Value> error;
    size_t bytes = 0;
    for (size_t i = 0; i < invocation_.arguments.size(); ++i) {
      values[i] = invocation_.arguments[i]->Evaluate(frame);
      if (values[i].is_error() && !error) error = values[i];
      bytes += BytesOf(values[i]);
    }
    const Call call = {{values.data(), invocation_.arguments.size()}, context, invocation_.regex};
    const Overload* overload = error ? nullptr : Dispatch(call);
    if (overload == nullptr) {
      context.Charge(1);
      return error.value_or(NoSuchOverload());
    }
    if (!context.Read(bytes)) return Context::Stopped();
    const bool is_unknown = overload->cost->needs_one_overload && !invocation_.is_only_overload;
    if (!context.Charge(is_unknown ? 1 : overload->cost->actual(call))) return Context::Stopped();
    return overload->implementation(call);
  }

 private:
  static constexpr size_t kMaxArguments = 4;

  const Overload* Dispatch(const Call& call) const {
    const Overload& expected = *invocation_.overload;
    if (expected.Accepts(call.arguments, call.context)) return &expected;
    for (const Overload& other : expected.function->overloads) {
      if (other.has_target == expected.has_target && other.Accepts(call.arguments, call.context)) {
        return &other;
      }
    }
    return nullptr;
  }

  const Invocation invocation_;
};

class TestMembership final : public Step {
 public:
  TestMembership(const Step* item, const Map& constants) : item_(item), constants_(constants) {}

  Value Evaluate(Frame& frame) const override {
    const Value item = item_->Evaluate(frame);
    if (item.is_error()) return item;
    return Value::Bool(Lookup(constants_, item, frame.context).has_value());
  }

 private:
  const Step* const item_;
  const Map& constants_;
};

// A decisive term settles the result even if another, on either side, is an error.
class Logical final : public Step {
 public:
  Logical(Steps terms, bool decisive) : terms_(terms), decisive_(decisive) {}

  Value Evaluate(Frame& frame) const override {
    Value result = Value::Bool(!decisive_);
    for (const Step* term : terms_) {
      if (!frame.context.Work(1)) return Context::Stopped();
      const Value value = term->Evaluate(frame);
      if (value.is(Kind::kBool) && value.boolean() == decisive_) return value;
      if (!value.is(Kind::kBool) && !result.is_error()) result = AsError(value);
    }
    return result;
  }

 private:
  const Steps terms_;
  const bool decisive_;
};

class Conditional final : public Step {
 public:
  explicit Conditional(Steps steps) : steps_(steps) {}

  Value Evaluate(Frame& frame) const override {
    frame.context.Work(1);
    const Value condition = steps_[0]->Evaluate(frame);
    if (!condition.is(Kind::kBool)) return AsError(condition);
    return steps_[condition.boolean() ? 1 : 2]->Evaluate(frame);
  }

 private:
  const Steps steps_;
};

class Fallback final : public Step {
 public:
  Fallback(Steps steps, bool unwraps) : steps_(steps), unwraps_(unwraps) {}

  Value Evaluate(Frame& frame) const override {
    frame.context.Work(1);
    const Value first = steps_[0]->Evaluate(frame);
    if (!first.is(Kind::kOptional)) return first;
    if (first.optional() == nullptr) return steps_[1]->Evaluate(frame);
    return unwraps_ ? *first.optional() : first;
  }

 private:
  const Steps steps_;
  const bool unwraps_;
};

// Returns the value of an entry, or nothing if it is an optional without one.
std::optional<Value> EvaluateEntry(const Entry& entry, Frame& frame) {
  frame.context.Work(1);
  const Value value = entry.value->Evaluate(frame);
  if (!entry.is_optional) return value;
  if (!value.is(Kind::kOptional)) return AsError(value);
  if (value.optional() == nullptr) return std::nullopt;
  return *value.optional();
}

class BuildList final : public Step {
 public:
  explicit BuildList(absl::Span<const Entry> entries) : entries_(entries) {}

  Value Evaluate(Frame& frame) const override {
    frame.context.Charge(kNewListCost);
    std::vector<Value> items;
    items.reserve(entries_.size());
    for (const Entry& entry : entries_) {
      const std::optional<Value> item = EvaluateEntry(entry, frame);
      if (!item) continue;
      if (item->is_error()) return *item;
      items.push_back(*item);
    }
    return NewList(items, frame.context);
  }

 private:
  const absl::Span<const Entry> entries_;
};

class BuildMap final : public Step {
 public:
  explicit BuildMap(absl::Span<const Entry> entries) : entries_(entries) {}

  Value Evaluate(Frame& frame) const override {
    frame.context.Charge(kNewMapCost);
    BuiltMap& map = frame.context.New<BuiltMap>();
    for (const Entry& entry : entries_) {
      const Value key = entry.key->Evaluate(frame);
      if (key.is_error()) return key;
      const std::optional<Value> value = EvaluateEntry(entry, frame);
      if (!value) continue;
      if (value->is_error()) return *value;
      map.Set(key, *value, frame.context);
    }
    return Value::Of(map);
  }

 private:
  const absl::Span<const Entry> entries_;
};

}  // namespace

const Step* CallStep(const Invocation& invocation, Context& memory) {
  return &memory.New<CallFunction>(invocation);
}

const Step* MembershipStep(const Step* item, const Map& constants, Context& memory) {
  return &memory.New<TestMembership>(item, constants);
}

const Step* LogicalStep(Steps terms, bool decisive, Context& memory) {
  return &memory.New<Logical>(terms, decisive);
}

const Step* ConditionalStep(Steps condition_and_branches, Context& memory) {
  return &memory.New<Conditional>(condition_and_branches);
}

const Step* FallbackStep(Steps optional_and_fallback, bool unwraps, Context& memory) {
  return &memory.New<Fallback>(optional_and_fallback, unwraps);
}

const Step* ListStep(absl::Span<const Entry> entries, Context& memory) {
  return &memory.New<BuildList>(entries);
}

const Step* MapStep(absl::Span<const Entry> entries, Context& memory) {
  return &memory.New<BuildMap>(entries);
}

}  // namespace pinnace::cel
