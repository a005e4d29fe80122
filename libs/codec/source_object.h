#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/codec/object_json.h"
#include "libs/text/json.h"
#include "libs/text/line_map.h"

// Reads the objects of a YAML or JSON file, and remembers where each field was written. It knows no
// kinds: libs/kinds/manifests adds those.
namespace pinnace {

// One object from a file.
struct SourceObject {
  Json json;  // The object as written. An item of a typed list has gained `apiVersion` and `kind`.
  // What kubectl would pass over in silence, such as a repeated key. Each starts with file:line.
  std::vector<std::string> warnings;
  // An error for each warning about text that has no effect: a repeated key, or what follows the
  // end of a document. They are for a reader that must not skip anything.
  std::vector<std::string> ignored_text_errors;

  std::string source;                    // The name of the file.
  std::shared_ptr<const LineMap> lines;  // The lines of the whole document that holds the object.
  std::string path_in_document;          // "items[2]" in a List, and otherwise empty.

  // Returns the place, such as "web.yaml:12", of a field as a validation error names it. A missing
  // field has the place of the enclosing field, and an empty path that of the object.
  std::string Locate(absl::string_view field_path = {}) const;
  // Returns "web.yaml:12: field_path: complaint". It adds a fix if the complaint holds a character
  // that only looks like a space, a quote or a hyphen.
  std::string Explain(absl::string_view field_path, absl::string_view complaint) const;
};

// What a caller finds wrong with one object. The reader adds the file and the line to each problem.
struct ObjectProblems {
  std::vector<FieldProblem> errors;
  std::vector<FieldProblem> warnings;
};

struct SourceOptions {
  // The number that warnings give the text's first line, if the text was cut from a file.
  int first_line = 1;
  // Says whether an object is of a known kind, and so is not a List even if it has `items`. If this
  // is null, no kind is known.
  std::function<bool(const Json&)> is_known_kind;
  // Is called once for each object of the result, in order. It may be null.
  std::function<ObjectProblems(const Json&)> check;
};

// Reads what `kubectl apply -f` reads: YAML documents or JSON objects in a row, with Lists expanded
// and empty documents skipped; in UTF-8, or UTF-16 with a byte-order mark. Each object must state a
// `kind`. `source` names the text in messages. A text with no object gives an empty vector.
//
// Any error fails the whole text, with an InvalidArgument that has one line for each of the first
// twenty errors and is safe to print.
absl::StatusOr<std::vector<SourceObject>> ReadSourceObjects(absl::string_view text,
                                                            absl::string_view source,
                                                            const SourceOptions& options = {});

}  // namespace pinnace
