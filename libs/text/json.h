#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>
#include <boost/json/value.hpp>

#include "libs/text/line_map.h"

// JSON text, read and written as Kubernetes does. Bytes that are not UTF-8 and halves of surrogate
// pairs are read as U+FFFD; comments, trailing commas and a byte-order mark are refused. A number
// is an int64 if it is written as an integer that fits, and so 2.0 is a double.
//
// Errors are InvalidArgument and, for YAML too, begin with "line N: ".
namespace pinnace {

using Json = boost::json::value;

// The deepest nesting of JSON or YAML. Code that recurses over a Json that no schema bounds has
// about 800 bytes of an 8 MiB stack for each level.
inline constexpr int kMaxNesting = 10'000;

// The most duplicate keys, unknown fields or wrong values that are reported for one document.
inline constexpr size_t kMaxProblems = 100;

struct DuplicateKey {
  std::string path;  // The key's path, such as "metadata.labels.app", cut short if very long.
  int line = 0;
  // Whether one of the two keys came from YAML's `<<`. Strict validation refuses even such a
  // duplicate.
  bool merged = false;
};

// A parsed text of JSON or YAML.
struct Document {
  Json value;
  std::vector<DuplicateKey> duplicates;
  LineMap lines;  // This is filled only if the caller asks for lines.
};

// Parses exactly one value. Of two equal keys, the last wins.
absl::StatusOr<Json> ParseJson(absl::string_view text);

// Reads a request body as kube-apiserver does: where a key is repeated and both values are objects,
// the second is merged into the first.
absl::StatusOr<Document> ParseJsonBody(absl::string_view text);

// Reads a file as kubectl does: any number of values in a row, in which the last of two equal keys
// wins and 2.0 is an integer. Each document has its lines.
absl::StatusOr<std::vector<Document>> ParseJsonStream(absl::string_view text);

// Whether `text` is one value that ParseJson would read with no repair. This builds no tree.
bool IsValidJson(absl::string_view text, int max_nesting = kMaxNesting);

struct JsonStyle {
  bool sort_keys = false;  // Sorted keys make the text canonical.
  int indent = 0;          // The spaces for each level. Zero puts everything on one line.
  // Writes a whole double as 2.0, so that it is read back as a double. Go writes it as 2.
  bool keep_doubles = false;
};
inline constexpr JsonStyle kCanonicalJson = {.sort_keys = true};
inline constexpr JsonStyle kKubectlJson = {.sort_keys = true, .indent = 4};

// Returns `value` as text, with no newline at the end. Like Go, it escapes <, > and &.
std::string WriteJson(const Json& value, JsonStyle style = {});

// Appends `text`, which must be UTF-8, as a JSON string with its quotes.
void AppendJsonString(absl::string_view text, std::string& out);

// Converts a Boost string to an Abseil view, which does not happen implicitly.
inline absl::string_view View(boost::json::string_view text) { return {text.data(), text.size()}; }

// Returns the member `key` of `value`, or null if there is none or `value` is not an object.
const Json* FindMember(const Json& value, absl::string_view key);
// Returns the text of the member `key` of `value`, or an empty string if there is no such member or
// it is not a string.
absl::string_view StringMember(const Json& value, absl::string_view key);

}  // namespace pinnace
