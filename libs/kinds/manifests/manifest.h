#pragma once

#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/object/kind.h"
#include "libs/text/json.h"
#include "libs/text/line_map.h"

namespace pinnace {

// One object from a file.
struct Manifest {
  const Kind* kind = nullptr;
  Json json;  // As written, but always with `apiVersion` and `kind`.
  std::unique_ptr<Message> message;
  // What kubectl would pass over in silence, such as a repeated key. Each starts with file:line.
  std::vector<std::string> warnings;

  std::string source;
  std::shared_ptr<const LineMap> lines;  // Of its whole document.
  std::string path_in_document;          // "items[2]" in a List, and otherwise empty.

  // "web.yaml:12", for a field as a validation error names it. For a field that is missing this is
  // where the enclosing one is, and for an empty path where the object begins.
  std::string Locate(absl::string_view field_path = {}) const;
  // "web.yaml:12: field_path: complaint", with a fix if the value holds a character that only looks
  // like a space, a quote or a hyphen.
  std::string Explain(absl::string_view field_path, absl::string_view complaint) const;
};

struct ManifestOptions {
  // Makes an unknown field a warning, not an error.
  bool allow_unknown_fields = false;
  // Lets through an object of a kind that Pinnace does not serve, with no `kind` and no `message`.
  bool allow_other_kinds = false;
  int first_line = 1;  // For the warnings about a text that was cut from a larger one.
};

// Reads what `kubectl apply -f` reads: YAML documents or JSON objects in a row, with Lists expanded
// and empty documents skipped; in UTF-8, or UTF-16 with a byte-order mark. `source` names the text
// in messages. A text with no object gives an empty vector.
//
// Any problem fails the whole text, with an InvalidArgument that has one line for each of the first
// twenty, safe to print:
//
//   web.yaml:9: spec.containers[0].imag: unknown field; did you mean "image"?
absl::StatusOr<std::vector<Manifest>> ReadManifests(absl::string_view text,
                                                    absl::string_view source,
                                                    ManifestOptions options = {});

}  // namespace pinnace
