#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/text/json.h"

// YAML text, read and written as Kubernetes does, which is YAML 1.1:
//
//   yes, on, y, true     true            0644, 0x1A4, 4_20, 420.0   420
//   ~, null, nothing     null            2024-05-01, 12:30, 1.2.3   strings
//
// Keys become strings (`yes:` is "true"), `<<` merges, and of two equal keys the last wins. The
// text is UTF-8, or UTF-16 with a byte-order mark. Refused are nesting past kMaxNesting, an alias
// inside its own anchor, and a document that consists almost wholly of what aliases expand to.
namespace pinnace {

// The most text that the aliases of one document may stand for.
inline constexpr size_t kMaxAliasedBytes = size_t{16} << 20;

struct YamlOptions {
  bool record_lines = false;
  int first_line = 1;  // The number of the text's first line, if it was cut from a file.
};

// Parses every document of the text. An empty document is null.
absl::StatusOr<std::vector<Document>> ParseYaml(absl::string_view text, YamlOptions options = {});

// Parses only the first document, which is how a request body is read. Its value is null if there
// is none. If `ignored_from` is given, it is set to the line at which unread content begins, or to
// 0.
absl::StatusOr<Document> ParseFirstYaml(absl::string_view text, YamlOptions options = {},
                                        int* ignored_from = nullptr);

// Returns `value` as `kubectl get -o yaml` prints it: with sorted keys, quotes around whatever
// would be read as something other than a string, and a newline at the end.
std::string WriteYaml(const Json& value);

}  // namespace pinnace
