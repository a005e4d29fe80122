#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>

#include <absl/algorithm/container.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>
#include <absl/strings/string_view.h>
#include <google/protobuf/map.h>
#include <google/protobuf/repeated_ptr_field.h>
#include <google/protobuf/timestamp.pb.h>
#include <google/protobuf/wrappers.pb.h>

#include "libs/object/field_errors.h"
#include "libs/object/kind.h"
#include "libs/object/quantity.h"

// Checks of single values, from which the validation of every kind is built. A Check function
// returns what is wrong with a text. A Validate function adds what is wrong to `errors`. None
// allocates unless it finds something wrong.
namespace pinnace {

// The names of the required and the preferred terms of an affinity, as field paths spell them.
inline constexpr char kRequiredTerms[] = "requiredDuringSchedulingIgnoredDuringExecution";
inline constexpr char kPreferredTerms[] = "preferredDuringSchedulingIgnoredDuringExecution";

template <typename T>
using Repeated = google::protobuf::RepeatedPtrField<T>;
using NameSet = absl::flat_hash_set<absl::string_view>;
using Choices = std::initializer_list<absl::string_view>;

// A function that returns what is wrong with a text, or an empty view if the text is valid. The
// functions of libs/object/names.h and the Check functions below are of this type.
using TextCheck = absl::string_view (*)(absl::string_view text);

absl::string_view CheckPortName(absl::string_view text);  // "http-2"
absl::string_view CheckDataKey(absl::string_view text);   // "app.conf", in a ConfigMap or Secret.
absl::string_view CheckIp(absl::string_view text);        // "10.0.0.1", or "fd00::1".
absl::string_view CheckCidr(absl::string_view text);      // "10.0.0.0/24"
// Accepts any name that can be one segment of a URL's path.
absl::string_view CheckPathSegment(absl::string_view text);
// Accepts a file path that has no ".." among its segments.
absl::string_view CheckNoBacksteps(absl::string_view path);
// Accepts a relative file path that has no ".." among its segments.
absl::string_view CheckDescendingPath(absl::string_view path);

// Whether a valid address or range is one that different programs interpret differently, such as
// "010.0.0.1".
bool IsAmbiguousIp(absl::string_view text);

// Each Validate function that returns a bool returns whether the value passed.
bool ValidateText(absl::string_view text, TextCheck check, const FieldPath& path,
                  FieldErrors& errors);
// Validates the start of a name, such as a generateName, which may end with a dash.
bool ValidatePrefix(absl::string_view prefix, TextCheck check, const FieldPath& path,
                    FieldErrors& errors);
bool ValidatePresent(absl::string_view text, const FieldPath& path, FieldErrors& errors);
bool ValidateRequiredText(absl::string_view text, TextCheck check, const FieldPath& path,
                          FieldErrors& errors);
bool ValidateChoice(absl::string_view text, Choices choices, const FieldPath& path,
                    FieldErrors& errors);
bool ValidateRequiredChoice(absl::string_view text, Choices choices, const FieldPath& path,
                            FieldErrors& errors);
// Refuses a text that is in `seen`, and otherwise adds it. The text must outlive that set.
bool ValidateUnique(absl::string_view text, NameSet& seen, const FieldPath& path,
                    FieldErrors& errors);
bool ValidateNotNegative(int64_t value, const FieldPath& path, FieldErrors& errors);
bool ValidateRange(int64_t value, int64_t min, int64_t max, const FieldPath& path,
                   FieldErrors& errors);
bool ValidatePortNumber(int64_t port, const FieldPath& path, FieldErrors& errors);
// Reports that the field at `path` is immutable, unless `unchanged` is true.
bool ValidateUnchanged(bool unchanged, const FieldPath& path, FieldErrors& errors);

// Times and quantities need validating because protobuf, unlike JSON, can carry malformed ones.
bool ValidateTime(const google::protobuf::Timestamp& time, const FieldPath& path,
                  FieldErrors& errors);
// Returns the parsed quantity, or nothing if the text is not one.
std::optional<Quantity> ValidateQuantity(const google::protobuf::StringValue& text,
                                         const FieldPath& path, FieldErrors& errors);

template <typename Condition>
void ValidateTransitionTimes(const Repeated<Condition>& conditions, const FieldPath& path,
                             FieldErrors& errors) {
  for (int i = 0; i < conditions.size(); ++i) {
    ValidateTime(conditions[i].last_transition_time(), path.Index(i).Child("lastTransitionTime"),
                 errors);
  }
}

// Returns pointers to a map's entries, sorted by key, so that errors come in the same order on
// every run.
template <typename Value>
auto SortedEntries(const google::protobuf::Map<std::string, Value>& map) {
  using Entry = typename google::protobuf::Map<std::string, Value>::value_type;
  absl::InlinedVector<const Entry*, 8> entries;
  for (const Entry& entry : map) entries.push_back(&entry);
  absl::c_sort(entries, [](const Entry* a, const Entry* b) { return a->first < b->first; });
  return entries;
}

}  // namespace pinnace
