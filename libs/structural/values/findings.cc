#include "libs/structural/values/findings.h"

#include <string>
#include <utility>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

namespace pinnace {

void Findings::Add(absl::FunctionRef<void(FieldErrors&)> report) {
  ++count_;
  if (!HasRoom()) return;
  FieldErrors one;
  report(one);
  kept_.push_back(one.list().front());
}

void Findings::Truncate(size_t count) {
  count_ = count;
  if (kept_.size() > count) kept_.resize(count);
}

void Findings::ReportTo(const FieldPath& base, FieldErrors& errors) const {
  if (kept_.empty()) return;
  const std::string prefix = base.ToString();
  absl::flat_hash_set<std::string> seen;
  for (FieldError error : kept_) {
    if (!seen.insert(absl::StrCat(error.field, " ", error.message)).second) continue;
    if (error.field == "<nil>") {
      error.field = prefix;
    } else if (!prefix.empty()) {
      error.field = absl::StrCat(prefix, ".", error.field);
    }
    errors.Add(std::move(error));
  }
}

}  // namespace pinnace
