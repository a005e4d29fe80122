#include "libs/object/field_errors.h"

#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/base/text.h"

namespace pinnace {
namespace {

constexpr size_t kMaxQuotedBytes = 320;

std::string Shortened(absl::string_view text) {
  return absl::StrCat(Truncate(text, kMaxQuotedBytes), text.size() > kMaxQuotedBytes ? "…" : "");
}

}  // namespace

std::string FieldPath::ToString() const {
  std::vector<const FieldPath*> steps;
  for (const FieldPath* step = this; step != nullptr; step = step->parent_) steps.push_back(step);
  absl::c_reverse(steps);
  std::string text;
  for (const FieldPath* step : steps) {
    switch (step->step_) {
      case Step::kKey:
        absl::StrAppend(&text, "[", Shortened(step->text_), "]");
        break;
      case Step::kIndex:
        absl::StrAppend(&text, "[", step->index_, "]");
        break;
      case Step::kChild:
        absl::StrAppend(&text, text.empty() ? "" : ".", Shortened(step->text_));
        break;
    }
  }
  return text;
}

void FieldErrors::Required(const FieldPath& path, absl::string_view detail) {
  Add("FieldValueRequired", path, "Required value", detail);
}

void FieldErrors::Invalid(const FieldPath& path, absl::string_view value,
                          absl::string_view detail) {
  Add("FieldValueInvalid", path, "Invalid value: " + QuotedExcerpt(value), detail);
}

void FieldErrors::Invalid(const FieldPath& path, int64_t value, absl::string_view detail) {
  Add("FieldValueInvalid", path, absl::StrCat("Invalid value: ", value), detail);
}

void FieldErrors::Invalid(const FieldPath& path, absl::string_view detail) {
  Add("FieldValueInvalid", path, "Invalid value", detail);
}

void FieldErrors::NotSupported(const FieldPath& path, absl::string_view value,
                               const std::vector<absl::string_view>& supported) {
  Add("FieldValueNotSupported", path, "Unsupported value: " + QuotedExcerpt(value),
      absl::StrCat("supported values: \"", absl::StrJoin(supported, "\", \""), "\""));
}

void FieldErrors::Duplicate(const FieldPath& path, absl::string_view value) {
  Add("FieldValueDuplicate", path, "Duplicate value: " + QuotedExcerpt(value), {});
}

void FieldErrors::NotFound(const FieldPath& path, absl::string_view value) {
  Add("FieldValueNotFound", path, "Not found: " + QuotedExcerpt(value), {});
}

void FieldErrors::Forbidden(const FieldPath& path, absl::string_view detail) {
  Add("FieldValueForbidden", path, "Forbidden", detail);
}

void FieldErrors::TooLong(const FieldPath& path, size_t max_bytes) {
  Add("FieldValueTooLong", path, "Too long",
      absl::StrCat("may not be more than ", max_bytes, " bytes"));
}

void FieldErrors::TooMany(const FieldPath& path, size_t count, size_t max_count) {
  Add("FieldValueTooMany", path, absl::StrCat("Too many: ", count),
      absl::StrCat("must have at most ", max_count, " items"));
}

void FieldErrors::TypeInvalid(const FieldPath& path, absl::string_view value,
                              absl::string_view detail) {
  Add("FieldValueTypeInvalid", path, "Invalid value: " + QuotedExcerpt(value), detail);
}

void FieldErrors::InvalidLiteral(const FieldPath& path, absl::string_view literal,
                                 absl::string_view detail) {
  Add("FieldValueInvalid", path, "Invalid value: " + Shortened(literal), detail);
}

void FieldErrors::DuplicateLiteral(const FieldPath& path, absl::string_view literal) {
  Add("FieldValueDuplicate", path, "Duplicate value: " + Shortened(literal), {});
}

void FieldErrors::Forgive(const FieldErrors& spared) {
  for (const FieldError& error : spared.list()) {
    if (forgiven_.size() < kMaxErrors) forgiven_.push_back(error);
  }
}

void FieldErrors::Add(FieldError error) {
  if (full()) return;
  if (error.field.empty()) error.field = "<nil>";
  errors_.push_back(std::move(error));
}

void FieldErrors::Add(absl::string_view reason, const FieldPath& path, absl::string_view summary,
                      absl::string_view detail) {
  constexpr size_t kMaxDetailBytes = 5120;  // The longest message that a CEL rule may compute.
  if (full()) return;
  Add({std::string(reason), path.ToString(),
       absl::StrCat(summary, detail.empty() ? "" : ": ", Truncate(detail, kMaxDetailBytes))});
}

}  // namespace pinnace
