#include "libs/kinds/manifests/manifest.h"

#include <cstddef>
#include <utility>

#include "libs/codec/object_json.h"
#include "libs/kinds/manifests/kind_advice.h"

namespace pinnace {
namespace {

// Returns the kind that `object` says it is, or null if the catalog has no such kind.
const Kind* StatedKind(const Catalog& catalog, const Json& object) {
  return catalog.built_in_kinds().FindByName(StringMember(object, "apiVersion"),
                                             StringMember(object, "kind"));
}

// Sets the kind and the message of `manifest` from `object`, and returns what does not fit.
ObjectProblems DecodeManifest(const Json& object, const ManifestOptions& options,
                              Manifest& manifest) {
  ObjectProblems problems;
  manifest.kind = StatedKind(*options.catalog, object);
  if (manifest.kind == nullptr) {
    if (!options.allow_other_kinds) {
      problems.errors.push_back(ExplainUnknownKind(*options.catalog, object));
    }
    return problems;
  }
  manifest.message = manifest.kind->NewMessage();
  std::vector<FieldProblem> found;
  FromJson(object, *manifest.message, &found).IgnoreError();  // The error only sums up `found`.
  for (FieldProblem& problem : found) {
    if (options.allow_unknown_fields && problem.type == FieldProblem::Type::kUnknownField) {
      problems.warnings.push_back(std::move(problem));
    } else {
      problems.errors.push_back(std::move(problem));
    }
  }
  return problems;
}

}  // namespace

absl::StatusOr<std::vector<Manifest>> ReadManifests(absl::string_view text,
                                                    absl::string_view source,
                                                    ManifestOptions options) {
  std::vector<Manifest> manifests;
  const auto is_known_kind = [&](const Json& object) {
    return StatedKind(*options.catalog, object) != nullptr;
  };
  const auto decode = [&](const Json& object) {
    return DecodeManifest(object, options, manifests.emplace_back());
  };
  absl::StatusOr<std::vector<SourceObject>> objects = ReadSourceObjects(
      text, source,
      {.first_line = options.first_line, .is_known_kind = is_known_kind, .check = decode});
  if (!objects.ok()) return objects.status();
  for (size_t i = 0; i < manifests.size(); ++i) {
    static_cast<SourceObject&>(manifests[i]) = std::move((*objects)[i]);
  }
  return manifests;
}

}  // namespace pinnace
