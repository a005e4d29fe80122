#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <type_traits>
#include <utility>
#include <vector>

#include <absl/strings/string_view.h>
#include <absl/types/span.h>

#include "libs/cel/value.h"

namespace pinnace::cel {

// What one evaluation may spend.
struct Limits {
  // Kubernetes' cost, by default its limit for one expression.
  uint64_t cost = 1'000'000;
  // Cost does not bound time: comparing two objects costs 1, however deep they are. Work does. It
  // is the cost, plus a unit for each item or kBytesPerWork bytes that an operation goes through.
  uint64_t work = 200'000'000;
  size_t bytes = size_t{256} << 20;
};

inline constexpr size_t kBytesPerWork = 32;

// The memory and the budget of one evaluation. Values made in a context last as long as it does.
//
//   Context context({.cost = 1000});
//   const Value result = program.Evaluate({ViewJson(json, context)}, context);
//   if (context.over_cost()) ...
//
// Once a limit is passed, the context has stopped, and each loop ends at its next turn.
class Context {
 public:
  explicit Context(Limits limits = {}) : limits_(limits) {}

  // The error that an operation returns when it finds that its context has stopped.
  static Value Stopped() { return Value::Error("operation cancelled"); }

  uint64_t cost() const { return cost_; }
  uint64_t work() const { return work_; }
  bool over_cost() const { return cost_ > limits_.cost; }
  bool stopped() const { return over_cost() || work_ > limits_.work || bytes_ > limits_.bytes; }

  // Charge(), Work() and Read() return whether the evaluation may go on.
  bool Charge(uint64_t cost) {
    cost_ += cost;
    return Work(cost);
  }
  bool Work(uint64_t units) {
    work_ += units;
    return !stopped();
  }
  bool Read(size_t bytes) { return Work(bytes / kBytesPerWork); }
  // HasRoomFor() and HasTimeFor() return whether so much is left. If it is not, the context stops.
  bool HasRoomFor(size_t bytes);
  bool HasTimeFor(uint64_t work) { return Work(work_ + work > limits_.work ? work : 0); }

  template <typename T, typename... Arguments>
  T& New(Arguments&&... arguments) {
    T* made = new (Allocate(sizeof(T), alignof(T))) T(std::forward<Arguments>(arguments)...);
    if constexpr (!std::is_trivially_destructible_v<T>) {
      owned_.emplace_back(made, [](void* object) { static_cast<T*>(object)->~T(); });
    }
    return *made;
  }

  template <typename T>
  absl::Span<const T> Copy(absl::Span<const T> items) {
    static_assert(std::is_trivially_copyable_v<T>);
    if (items.empty()) return {};
    T* copy = static_cast<T*>(Allocate(items.size() * sizeof(T), alignof(T)));
    std::uninitialized_copy(items.begin(), items.end(), copy);
    return {copy, items.size()};
  }
  absl::string_view Copy(absl::string_view text);
  // Counts memory that an object made by New() holds on the heap.
  void CountBytes(size_t bytes) {
    bytes_ += bytes;
    work_ += bytes / kBytesPerWork;
  }

  Value NewString(absl::string_view utf8) { return Value::String(Copy(utf8)); }
  Value NewError(absl::string_view message) { return Value::Error(Copy(message)); }
  Value NewOptional(Value value) {
    return value.is_error() ? value : Value::Optional(&New<Value>(value));
  }

  // Marks one level of recursion into a value, whose depth the expression does not bound.
  class Nesting {
   public:
    explicit Nesting(Context& context) : depth_(context.depth_) { ++depth_; }
    ~Nesting() { --depth_; }
    bool too_deep() const { return depth_ > kMaxDepth; }
    static Value Error() { return Value::Error("a value is nested too deeply"); }

   private:
    static constexpr int kMaxDepth = 2000;
    int& depth_;
  };

 private:
  static constexpr size_t kFirstBlockBytes = 256;

  void* Allocate(size_t bytes, size_t alignment) {
    CountBytes(bytes);
    return memory_.allocate(bytes, alignment);
  }

  const Limits limits_;
  uint64_t cost_ = 0;
  uint64_t work_ = 0;
  size_t bytes_ = 0;
  int depth_ = 0;
  std::pmr::monotonic_buffer_resource memory_{kFirstBlockBytes};
  std::vector<std::unique_ptr<void, void (*)(void*)>> owned_;  // Objects that need destroying.
};

}  // namespace pinnace::cel
