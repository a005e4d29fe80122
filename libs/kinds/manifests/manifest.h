#pragma once

#include <memory>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/catalog/catalog.h"
#include "libs/codec/source_object.h"
#include "libs/kinds/built_in.h"
#include "libs/object/kind.h"

namespace pinnace {

// One object from a file, decoded as its kind.
struct Manifest : SourceObject {
  const Kind* kind = nullptr;
  std::unique_ptr<Message> message;
};

struct ManifestOptions {
  // Makes an unknown field a warning, not an error.
  bool allow_unknown_fields = false;
  // Lets through an object of a kind that `catalog` lacks, with no `kind` and no `message`.
  bool allow_other_kinds = false;
  // The number that warnings give the text's first line, if the text was cut from a file.
  int first_line = 1;
  const Catalog* catalog = &BuiltInCatalog();  // The kinds that a manifest may have.
};

// Reads a text as ReadSourceObjects() does, and decodes each object as its kind. The error has one
// line for each problem:
//
//   web.yaml:9: spec.containers[0].imag: unknown field; did you mean "image"?
absl::StatusOr<std::vector<Manifest>> ReadManifests(absl::string_view text,
                                                    absl::string_view source,
                                                    ManifestOptions options = {});

}  // namespace pinnace
