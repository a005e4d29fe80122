#pragma once

#include <cstddef>
#include <vector>

#include <absl/functional/function_ref.h>

#include "libs/object/field_errors.h"

namespace pinnace {

// The errors that the keywords of a schema find in a value. Unlike FieldErrors, they can be taken
// back, as ratcheting and alternatives need, and they are counted even when no more are kept.
class Findings {
 public:
  // Makes findings that keep at most `capacity` errors. With none, no error is ever spelled out.
  explicit Findings(size_t capacity = FieldErrors::kMaxErrors) : capacity_(capacity) {}

  // Counts an error. If there is room for it, this calls `report`, which must add exactly one.
  void Add(absl::FunctionRef<void(FieldErrors&)> report);
  // Takes back all errors but the first `count`.
  void Truncate(size_t count);
  bool HasRoom() const { return kept_.size() < capacity_; }
  size_t count() const { return count_; }

  // Adds each distinct error to `errors`, with its path beneath `base`.
  void ReportTo(const FieldPath& base, FieldErrors& errors) const;

 private:
  size_t capacity_;
  size_t count_ = 0;
  std::vector<FieldError> kept_;  // The first errors, up to `capacity_` of them.
};

}  // namespace pinnace
