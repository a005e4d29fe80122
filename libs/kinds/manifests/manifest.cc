#include "libs/kinds/manifests/manifest.h"

#include <cstddef>
#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "libs/codec/object_json.h"
#include "libs/kinds/manifests/kind_advice.h"
#include "libs/kinds/manifests/manifest_problems.h"

namespace pinnace {
namespace {

// Where a refusal of a CustomResourceDefinition puts a field, and where a file has it. A refusal
// names what all versions have in common only once, and outside them.
struct MovedField {
  absl::string_view in_refusal;
  absl::string_view in_file;
};
constexpr MovedField kMovedDefinitionFields[] = {
    {"spec.validation", "spec.versions[0].schema"},
    {"spec.subresources", "spec.versions[0].subresources"},
    {"spec.additionalPrinterColumns", "spec.versions[0].additionalPrinterColumns"},
    {"spec.selectableFields", "spec.versions[0].selectableFields"},
    {"spec.version", "spec.versions[0].name"},
    {"spec.conversion.webhookClientConfig", "spec.conversion.webhook.clientConfig"},
    {"spec.conversion.conversionReviewVersions",
     "spec.conversion.webhook.conversionReviewVersions"},
};

std::string PathInDefinition(absl::string_view field) {
  if (absl::ConsumeSuffix(&field, ".JSONPath")) {
    return absl::StrCat(PathInDefinition(field), ".jsonPath");
  }
  for (const MovedField& moved : kMovedDefinitionFields) {
    absl::string_view rest = field;
    if (!absl::ConsumePrefix(&rest, moved.in_refusal)) continue;
    if (rest.empty() || rest[0] == '.' || rest[0] == '[') return absl::StrCat(moved.in_file, rest);
  }
  return std::string(field);
}

// Returns the built-in kind that `object` says it is, or null if the catalog has no such kind.
const Kind* StatedBuiltInKind(const Catalog& catalog, const Json& object) {
  return catalog.built_in_kinds().FindByName(StringMember(object, "apiVersion"),
                                             StringMember(object, "kind"));
}

// The group of every custom kind has a dot.
bool MayBeCustom(const Json& object) {
  return absl::StrContains(GroupOf(StringMember(object, "apiVersion")), '.');
}

// Sets the kind and the message of `manifest` from `object`, and returns what does not fit.
ObjectProblems DecodeBuiltIn(const Json& object, const ManifestOptions& options,
                             Manifest& manifest) {
  manifest.kind = StatedBuiltInKind(*options.catalog, object);
  if (manifest.kind == nullptr) {
    if (options.allow_other_kinds || MayBeCustom(object)) return {};
    return {.errors = {ExplainUnknownKind(*options.catalog, object)}};
  }
  manifest.message = manifest.kind->NewMessage();
  std::vector<FieldProblem> found;
  FromJson(object, *manifest.message, &found).IgnoreError();  // The error only sums up `found`.
  return SortProblems(std::move(found), options);
}

}  // namespace

std::string Manifest::PathInFile(absl::string_view field) const {
  if (field == "<nil>") return "";
  if (kind == &kinds::kCustomResourceDefinition) return PathInDefinition(field);
  return std::string(field);
}

std::string Manifest::ExplainCause(const FieldError& cause) const {
  return Explain(PathInFile(cause.field), cause.message);
}

absl::StatusOr<std::vector<Manifest>> ReadBuiltInManifests(absl::string_view text,
                                                           absl::string_view source,
                                                           ManifestOptions options) {
  std::vector<Manifest> manifests;
  const auto is_known_kind = [&](const Json& object) {
    return options.catalog->FindByName(StringMember(object, "apiVersion"),
                                       StringMember(object, "kind")) != nullptr;
  };
  const auto decode = [&](const Json& object) {
    return DecodeBuiltIn(object, options, manifests.emplace_back());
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

absl::StatusOr<std::vector<Manifest>> ReadManifests(absl::string_view text,
                                                    absl::string_view source,
                                                    ManifestOptions options) {
  absl::StatusOr<std::vector<Manifest>> manifests = ReadBuiltInManifests(text, source, options);
  if (!manifests.ok()) return manifests;
  absl::Status status = DecodeCustomManifests(absl::MakeSpan(*manifests), options);
  if (!status.ok()) return status;
  return manifests;
}

}  // namespace pinnace
