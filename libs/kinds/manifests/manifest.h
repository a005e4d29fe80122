#pragma once

#include <memory>
#include <string>
#include <vector>

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>
#include <absl/types/span.h>

#include "libs/catalog/catalog.h"
#include "libs/codec/source_object.h"
#include "libs/kinds/built_in.h"
#include "libs/object/field_errors.h"
#include "libs/object/kind.h"

namespace pinnace {

// One object from a file, decoded as its kind.
struct Manifest : SourceObject {
  // Returns the version of its custom kind in which the object is written. `custom` must be set.
  const KindVersion& custom_version() const { return *custom->FindVersion(version); }

  // Returns the path in the file of a field that a refusal names. The two differ for the whole
  // object, and in a CustomResourceDefinition, whose refusals follow an older layout.
  std::string PathInFile(absl::string_view field) const;
  // Returns "web.yaml:12: spec.replicas: message" for one cause of a refusal.
  std::string ExplainCause(const FieldError& cause) const;

  const Kind* kind = nullptr;
  std::unique_ptr<Message> message;  // That of a custom object is pruned, but has no defaults.

  // The fields below are set only for a custom object.

  SharedCustomKind custom;
  std::string version;  // "v1beta1", as Write::version takes it.
  // Whether `custom` comes from a definition among the manifests that the catalog lacks, or has
  // with another spec. An api-server can judge the object only once that definition is applied.
  bool awaits_definition = false;
};

struct ManifestOptions {
  // Makes an unknown field a warning, not an error.
  bool allow_unknown_fields = false;
  // Lets through an object of a kind that `catalog` lacks, with no `kind` and no `message`.
  bool allow_other_kinds = false;
  // The number that warnings give the text's first line, if the text was cut from a file.
  int first_line = 1;
  // The kinds that a manifest may have, besides those that the manifests themselves define.
  const Catalog* catalog = &BuiltInCatalog();
};

// Reads a text as ReadSourceObjects() does, and decodes each object as its kind. The error has one
// line for each problem:
//
//   web.yaml:9: spec.containers[0].imag: unknown field; did you mean "image"?
absl::StatusOr<std::vector<Manifest>> ReadManifests(absl::string_view text,
                                                    absl::string_view source,
                                                    ManifestOptions options = {});

// The two steps of ReadManifests() follow. They are for a caller that reads several texts, or that
// must do something before a custom object is decoded, such as fetch a catalog.

// Decodes the objects of built-in kinds. One that may be custom is left with no `kind`.
absl::StatusOr<std::vector<Manifest>> ReadBuiltInManifests(absl::string_view text,
                                                           absl::string_view source,
                                                           ManifestOptions options = {});

// Decodes each of the `manifests` that has no `kind` yet. A definition among them counts wherever
// it stands, and takes the place of the catalog's.
//
// A new definition that some object needs is validated first, which compiles its rules. If it is
// valid, its Kind is interned for good. So a server should call this only for a caller who may
// write that definition.
absl::Status DecodeCustomManifests(absl::Span<Manifest> manifests, ManifestOptions options = {});

}  // namespace pinnace
