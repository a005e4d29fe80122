#include "libs/structural/values/scalar_keywords.h"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
#include <boost/json.hpp>

#include "libs/base/text.h"
#include "libs/structural/formats.h"
#include "libs/structural/pattern.h"

namespace pinnace {
namespace {

// Whether a double is near enough to a whole number that a double holds exactly.
bool IsJsonInteger(double number) {
  constexpr double kLargestExact = 9'007'199'254'740'991;
  constexpr double kTolerance = 1e-9;
  const double nearest = std::round(number);
  return std::abs(number) <= kLargestExact &&
         std::abs(number - nearest) <= kTolerance * std::abs(nearest);
}

int64_t TruncateToInteger(double number) {
  constexpr double kLimit = 0x1p63;
  if (std::abs(number) < kLimit) return static_cast<int64_t>(number);
  return number > 0 ? std::numeric_limits<int64_t>::max() : std::numeric_limits<int64_t>::min();
}

SchemaType TypeOfValue(const Json& value) {
  if (value.is_string()) return SchemaType::kString;
  if (value.is_object()) return SchemaType::kObject;
  if (value.is_array()) return SchemaType::kArray;
  if (value.is_bool()) return SchemaType::kBoolean;
  if (value.is_int64()) return SchemaType::kInteger;
  // Kubernetes reads an integer past the range of int64 as a double.
  return value.is_null() ? SchemaType::kAny : SchemaType::kNumber;
}

bool HasType(const Json& value, SchemaType type) {
  if (type == SchemaType::kNumber) return value.is_number();
  if (type == SchemaType::kInteger && value.is_double()) return IsJsonInteger(value.get_double());
  return type == TypeOfValue(value);
}

void AddWrongType(const FieldPath& path, absl::string_view wanted, absl::string_view found,
                  Findings& findings) {
  findings.Add([&](FieldErrors& errors) {
    errors.TypeInvalid(
        path, found,
        InBody(path, absl::StrCat("must be of type ", wanted, ": ", QuotedExcerpt(found))));
  });
}

int64_t CountCharacters(absl::string_view text) {
  return absl::c_count_if(text, [](char c) { return (static_cast<uint8_t>(c) & 0xc0) != 0x80; });
}

// Reports only the first of the keywords that fails.
void CheckLengthAndPattern(absl::string_view text, const ValueValidation& validation,
                           const FieldPath& path, Findings& findings) {
  const int64_t length = validation.max_length || validation.min_length ? CountCharacters(text) : 0;
  const int64_t max_length = validation.max_length.value_or(length);
  const int64_t min_length = validation.min_length.value_or(length);
  if (length > max_length) {
    findings.Add([&](FieldErrors& errors) { errors.TooLong(path, max_length); });
  } else if (length < min_length) {
    findings.Add([&](FieldErrors& errors) {
      errors.Invalid(path, text,
                     InBody(path, absl::StrCat("should be at least ", min_length, " chars long")));
    });
  } else if (validation.pattern != nullptr && !validation.pattern->IsFoundIn(text)) {
    findings.Add([&](FieldErrors& errors) {
      errors.Invalid(path, text,
                     InBody(path, absl::StrCat("should match '", validation.pattern->text(), "'")));
    });
  }
}

// Returns a bound or a factor as it applies to a Number. Kubernetes judges an integer by the whole
// part of the keyword.
template <typename Number>
Number AsKeyword(double keyword) {
  return keyword;
}
template <>
int64_t AsKeyword<int64_t>(double keyword) {
  return TruncateToInteger(keyword);
}

bool IsMultiple(int64_t number, int64_t factor) { return number % factor == 0; }
bool IsMultiple(double number, double factor) { return IsJsonInteger(number / factor); }

template <typename Number>
void CheckNumber(Number number, const ValueValidation& validation, const FieldPath& path,
                 Findings& findings) {
  const auto refuse = [&](absl::string_view relation, Number keyword) {
    findings.Add([&](FieldErrors& errors) {
      errors.InvalidLiteral(
          path, WriteJson(number),
          InBody(path, absl::StrCat("should be ", relation, " ", WriteJson(keyword))));
    });
  };
  if (validation.multiple_of.has_value()) {
    const Number factor = AsKeyword<Number>(*validation.multiple_of);
    if (factor <= 0) {
      findings.Add([&](FieldErrors& errors) {
        errors.InvalidLiteral(path, WriteJson(factor),
                              absl::StrCat("factor MultipleOf declared for ", path.ToString(),
                                           " must be positive: ", WriteJson(factor)));
      });
    } else if (!IsMultiple(number, factor)) {
      refuse("a multiple of", factor);
    }
  }
  if (validation.minimum.has_value()) {
    const Number minimum = AsKeyword<Number>(*validation.minimum);
    if (validation.exclusive_minimum && number <= minimum) {
      refuse("greater than", minimum);
    } else if (number < minimum) {
      refuse("greater than or equal to", minimum);
    }
  }
  if (validation.maximum.has_value()) {
    const Number maximum = AsKeyword<Number>(*validation.maximum);
    if (validation.exclusive_maximum && number >= maximum) {
      refuse("less than", maximum);
    } else if (number > maximum) {
      refuse("less than or equal to", maximum);
    }
  }
}

// Kubernetes converts a number to the type of the choice before it compares them, and null is never
// among the choices.
bool IsChoice(const Json& value, const Json& choice) {
  if (value.is_double() && choice.is_int64()) {
    return TruncateToInteger(value.get_double()) == choice.get_int64();
  }
  if (value.is_number() && choice.is_double()) {
    return value.to_number<double>() == choice.get_double();
  }
  return !value.is_null() && value == choice;
}

}  // namespace

std::string InBody(const FieldPath& path, absl::string_view complaint) {
  return absl::StrCat(path.ToString(), " in body ", complaint);
}

bool CheckTypeKeyword(const Json& value, const StructuralSchema& schema, const FieldPath& path,
                      Findings& findings) {
  const bool is_typed = schema.int_or_string || schema.type != SchemaType::kAny;
  const bool fits = schema.int_or_string ? value.is_string() || HasType(value, SchemaType::kInteger)
                                         : is_typed && HasType(value, schema.type);
  if (fits) return true;
  const absl::string_view wanted =
      schema.int_or_string ? "integer,string" : SchemaTypeName(schema.type);
  if (value.is_null()) {
    if (!is_typed || schema.nullable) return true;
    AddWrongType(path, wanted, "null", findings);
    return false;
  }

  // A known format stands in for the type, and Kubernetes then lets any string or list pass unless
  // the type is numeric.
  const std::string& format = schema.validation().format;
  if (FindFormatCheck(format) != nullptr) {
    if (!value.is_string() && !value.is_array()) {
      const absl::string_view number_format = value.is_int64() ? "int64" : "float64";
      AddWrongType(path, format, value.is_number() ? number_format : "", findings);
      return false;
    }
    const bool is_numeric = schema.int_or_string || schema.type == SchemaType::kInteger ||
                            schema.type == SchemaType::kNumber;
    if (!is_numeric) return true;
  }
  if (is_typed) AddWrongType(path, wanted, SchemaTypeName(TypeOfValue(value)), findings);
  return !is_typed;
}

void CheckStringKeywords(absl::string_view text, const ValueValidation& validation,
                         const FieldPath& path, Findings& findings) {
  CheckLengthAndPattern(text, validation, path, findings);
  const FormatCheck has_format = FindFormatCheck(validation.format);
  if (has_format != nullptr && !has_format(text)) {
    AddWrongType(path, validation.format, text, findings);
  }
}

void CheckNumberKeywords(const Json& number, const ValueValidation& validation,
                         const FieldPath& path, Findings& findings) {
  if (number.is_int64()) {
    CheckNumber(number.get_int64(), validation, path, findings);
  } else {
    CheckNumber(number.to_number<double>(), validation, path, findings);
  }
}

void CheckEnumKeyword(const Json& value, const ValueValidation& validation, const FieldPath& path,
                      Findings& findings) {
  constexpr size_t kMaxMessageBytes = 2048;
  const auto is_value = [&value](const Json& choice) { return IsChoice(value, choice); };
  if (validation.enum_values.empty() || absl::c_any_of(validation.enum_values, is_value)) return;
  findings.Add([&](FieldErrors& errors) {
    const std::string shown = WriteJson(value, kCanonicalJson);
    std::string message = absl::StrCat("Unsupported value: ", Truncate(shown, kMaxMessageBytes));
    absl::string_view separator = ": supported values: ";
    for (const Json& choice : validation.enum_values) {
      if (message.size() > 2 * kMaxMessageBytes) break;
      const std::string text =
          choice.is_string() ? std::string(View(choice.get_string())) : WriteJson(choice);
      absl::StrAppend(&message, separator, QuotedExcerpt(text));
      separator = ", ";
    }
    errors.Add({"FieldValueNotSupported", path.ToString(), std::move(message)});
  });
}

}  // namespace pinnace
