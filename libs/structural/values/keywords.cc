#include "libs/structural/values/keywords.h"

#include <cstddef>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <boost/json.hpp>

#include "libs/base/text.h"
#include "libs/structural/pattern.h"
#include "libs/structural/values/correlation.h"
#include "libs/structural/values/findings.h"
#include "libs/structural/values/scalar_keywords.h"

namespace pinnace {
namespace {

// What the checks of one validation have counted so far.
struct Tally {
  int64_t work = 0;
  // Grows with each check that applies to a value. Of several alternatives that all fail,
  // Kubernetes shows the errors of the first with the highest score.
  int64_t score = 0;
};

// Returns the score that a value other than null earns for each schema that it is checked against.
int ScoreOfKind(const Json& value) {
  if (value.is_number() || value.is_array()) return 6;
  return value.is_bool() ? 4 : 5;
}

// At its worst, RE2 takes time in proportion to the text's length times the pattern's size.
int64_t WorkOfString(absl::string_view text, const ValueValidation& validation) {
  const int instructions = validation.pattern != nullptr ? validation.pattern->ProgramSize() : 0;
  return std::ssize(text) * (1 + instructions / 16) / 16;
}

class KeywordChecker {
 public:
  KeywordChecker(Findings& findings, Tally& tally) : findings_(findings), tally_(tally) {}

  void Check(const Json& value, const Json* old, const StructuralSchema& schema,
             const FieldPath& path) {
    if (tally_.work > kMaxValidationWork) return;
    const size_t earlier = findings_.count();
    CheckAnew(value, old, schema, path);
    if (findings_.count() > earlier && old != nullptr && IsUnchangedValue(value, *old, schema)) {
      findings_.Truncate(earlier);
    }
  }

 private:
  // How a value fares against a list of alternatives.
  struct Outcome {
    int valid = 0;
    const StructuralSchema* closest = nullptr;  // The invalid alternative with the highest score.
  };

  void CheckAnew(const Json& value, const Json* old, const StructuralSchema& schema,
                 const FieldPath& path) {
    const ValueValidation& validation = schema.validation();
    tally_.work += 1 + std::ssize(validation.enum_values) + std::ssize(validation.required);
    CheckTypeKeyword(value, schema, path, findings_);
    if (!value.is_null()) {
      tally_.score += ScoreOfKind(value);
      CheckJunctors(value, validation, path);
    }
    if (const boost::json::string* text = value.if_string()) {
      tally_.work += WorkOfString(View(*text), validation);
      if (tally_.work > kMaxValidationWork) return;
      if (!validation.format.empty()) tally_.score += 2;
      CheckStringKeywords(View(*text), validation, path, findings_);
    } else if (value.is_number()) {
      CheckNumberKeywords(value, validation, path, findings_);
    } else if (const boost::json::array* items = value.if_array()) {
      CheckItems(*items, old, schema, path);
    }
    CheckEnumKeyword(value, validation, path, findings_);
    if (const boost::json::object* members = value.if_object()) {
      CheckMembers(*members, old, schema, path);
    }
  }

  void CheckCount(size_t size, std::optional<int64_t> min, std::optional<int64_t> max,
                  absl::string_view noun, const FieldPath& path) {
    const auto count = static_cast<int64_t>(size);
    const int64_t least = min.value_or(count);
    const int64_t most = max.value_or(count);
    if (count < least) {
      findings_.Add([&](FieldErrors& errors) {
        errors.Invalid(path, count,
                       InBody(path, absl::StrCat("should have at least ", least, " ", noun)));
      });
    }
    if (count > most) {
      findings_.Add([&](FieldErrors& errors) {
        errors.Add({"FieldValueTooMany", path.ToString(),
                    absl::StrCat("Too many: ", count, ": must have at most ", most,
                                 most == 1 ? " item" : " items")});
      });
    }
  }

  void CheckItems(const boost::json::array& items, const Json* old, const StructuralSchema& schema,
                  const FieldPath& path) {
    if (schema.items != nullptr) {
      tally_.work += std::ssize(items);
      const OldItems old_items(old, schema);
      int index = 0;
      for (const Json& item : items) {
        Check(item, old_items.Find(item), *schema.items, path.Index(index));
        ++index;
      }
    }
    const ValueValidation& validation = schema.validation();
    CheckCount(items.size(), validation.min_items, validation.max_items, "items", path);
  }

  void CheckMembers(const boost::json::object& members, const Json* old,
                    const StructuralSchema& schema, const FieldPath& path) {
    const ValueValidation& validation = schema.validation();
    tally_.work += std::ssize(members);
    CheckCount(members.size(), validation.min_properties, validation.max_properties, "properties",
               path);
    for (const auto& member : members) {
      const absl::string_view name = View(member.key());
      if (const StructuralSchema* inner = schema.FindMemberSchema(name)) {
        const Json* old_member = old != nullptr ? FindMember(*old, name) : nullptr;
        Check(member.value(), old_member, *inner, path.Child(name));
      } else if (schema.additional == StructuralSchema::Additional::kFalse) {
        findings_.Add([&](FieldErrors& errors) {
          errors.Invalid(path, name, InBody(path.Child(name), "is a forbidden property"));
        });
      }
    }
    for (const std::string& name : validation.required) {
      if (members.contains(name)) continue;
      findings_.Add([&](FieldErrors& errors) { errors.Required(path.Child(name)); });
    }
  }

  // Nothing is ratcheted within anyOf, oneOf, allOf and not.
  void CheckJunctors(const Json& value, const ValueValidation& validation, const FieldPath& path) {
    if (!validation.any_of.empty()) CheckAnyOf(value, validation.any_of, path);
    if (!validation.one_of.empty()) CheckOneOf(value, validation.one_of, path);
    if (!validation.all_of.empty()) CheckAllOf(value, validation.all_of, path);
    if (validation.not_schema != nullptr && Try(value, *validation.not_schema, path).valid) {
      AddJunctorError(path, "must not validate the schema (not)");
    }
  }

  void CheckAnyOf(const Json& value, const std::vector<StructuralSchema>& alternatives,
                  const FieldPath& path) {
    const Outcome outcome = TryAll(value, alternatives, /*enough=*/1, path);
    if (outcome.valid > 0) return;
    AddJunctorError(path, "must validate at least one schema (anyOf)");
    ShowClosest(value, outcome, path);
  }

  void CheckOneOf(const Json& value, const std::vector<StructuralSchema>& alternatives,
                  const FieldPath& path) {
    const Outcome outcome = TryAll(value, alternatives, std::ssize(alternatives), path);
    if (outcome.valid == 1) return;
    const std::string found =
        outcome.valid == 0 ? "none valid" : absl::StrCat(outcome.valid, " valid alternatives");
    AddJunctorError(path, "must validate one and only one schema (oneOf). Found " + found);
    if (outcome.valid == 0) ShowClosest(value, outcome, path);
  }

  void CheckAllOf(const Json& value, const std::vector<StructuralSchema>& schemas,
                  const FieldPath& path) {
    size_t valid = 0;
    for (const StructuralSchema& schema : schemas) {
      const size_t earlier = findings_.count();
      Check(value, nullptr, schema, path);
      if (findings_.count() == earlier) ++valid;
    }
    if (valid == schemas.size()) return;
    AddJunctorError(path, absl::StrCat("must validate all the schemas (allOf)",
                                       valid == 0 ? ". None validated" : ""));
  }

  struct Trial {
    bool valid = false;
    int64_t score = 0;
  };

  // Checks a value without reporting anything.
  Trial Try(const Json& value, const StructuralSchema& schema, const FieldPath& path) {
    Findings counted(/*capacity=*/0);
    Tally tally = {.work = tally_.work};
    KeywordChecker(counted, tally).Check(value, nullptr, schema, path);
    tally_.work = tally.work;
    return {.valid = counted.count() == 0, .score = tally.score};
  }

  // Tries the alternatives in order, until `enough` of them are valid.
  Outcome TryAll(const Json& value, const std::vector<StructuralSchema>& alternatives,
                 int64_t enough, const FieldPath& path) {
    Outcome outcome;
    int64_t best_score = -1;
    for (const StructuralSchema& alternative : alternatives) {
      const Trial trial = Try(value, alternative, path);
      if (trial.valid) {
        ++outcome.valid;
      } else if (trial.score > best_score) {
        best_score = trial.score;
        outcome.closest = &alternative;
      }
      if (outcome.valid == enough || tally_.work > kMaxValidationWork) break;
    }
    return outcome;
  }

  void ShowClosest(const Json& value, const Outcome& outcome, const FieldPath& path) {
    // Within a trial this would only repeat work, which would double at each level of nesting.
    if (findings_.HasRoom()) Check(value, nullptr, *outcome.closest, path);
  }

  // Kubernetes gives these errors no field, and names the path in the message.
  void AddJunctorError(const FieldPath& path, absl::string_view complaint) {
    findings_.Add([&](FieldErrors& errors) {
      errors.Invalid(FieldPath(""), "",
                     absl::StrCat("\"", Printable(path.ToString()), "\" ", complaint));
    });
  }

  Findings& findings_;
  Tally& tally_;
};

}  // namespace

void ValidateKeywords(const Json& value, const Json* old, const StructuralSchema& schema,
                      const FieldPath& base, FieldErrors& errors) {
  Findings findings;
  Tally tally;
  KeywordChecker(findings, tally).Check(value, old, schema, FieldPath(""));
  if (tally.work > kMaxValidationWork) {
    errors.Add({"FieldValueTooMany", base.ToString(),
                "Too many: the value needs too many checks against its schema; make it smaller, or "
                "give the schema fewer alternatives"});
    return;
  }
  findings.ReportTo(base, errors);
}

}  // namespace pinnace
