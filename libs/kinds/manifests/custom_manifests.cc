#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "libs/base/text.h"
#include "libs/codec/object_json.h"
#include "libs/kinds/manifests/defined_kind.h"
#include "libs/kinds/manifests/kind_advice.h"
#include "libs/kinds/manifests/manifest.h"
#include "libs/kinds/manifests/manifest_problems.h"
#include "libs/kinds/manifests/unknown_field_advice.h"
#include "libs/object/errors.h"
#include "libs/views/definitions.h"

namespace pinnace {
namespace {

constexpr size_t kMaxCustomProblems = 20;

// The group and the name of a kind: "example.com", "Widget".
using GroupKind = std::pair<absl::string_view, absl::string_view>;

GroupKind GroupKindStatedBy(const Manifest& object) {
  return {GroupOf(StringMember(object.json, "apiVersion")), StringMember(object.json, "kind")};
}

const CustomResourceDefinition& DefinitionIn(const Manifest& manifest) {
  return static_cast<const CustomResourceDefinition&>(*manifest.message);
}

// Returns "widget.yaml:9: spec.sise: unknown field; did you mean \"size\"?".
std::string LineAbout(const Manifest& manifest, const FieldProblem& problem) {
  const std::string text = absl::StrReplaceAll(Printable(problem.ToString()), {{"\n", "\\n"}});
  return absl::StrCat(manifest.Locate(problem.path), ": ", text);
}

// Returns what does not fit as `manifest`, whose kind is known, is read into its message.
std::vector<FieldProblem> ReadCustomMessage(Manifest& manifest) {
  manifest.message = manifest.kind->NewMessage();
  std::vector<FieldProblem> problems;
  FromJson(manifest.json, *manifest.message, &problems).IgnoreError();

  const KindVersion& served = manifest.custom_version();
  std::vector<std::string> unknown;
  const absl::Status pruned = served.rules.Prune(*manifest.message, unknown);
  if (!pruned.ok()) {
    problems.push_back(
        {.type = FieldProblem::Type::kWrongValue, .what = std::string(pruned.message())});
  }
  if (unknown.size() > kMaxCustomProblems) unknown.resize(kMaxCustomProblems + 1);
  for (std::string& path : unknown) {
    std::string fix = AdviseOnUnknownFieldAt(served.schema(), manifest.json, path);
    problems.push_back({.path = std::move(path), .what = "unknown field", .fix = std::move(fix)});
  }
  return problems;
}

class CustomManifestDecoder {
 public:
  CustomManifestDecoder(absl::Span<Manifest> manifests, const ManifestOptions& options)
      : manifests_(manifests), options_(options), catalog_(*options.catalog) {}

  absl::Status Run() && {
    ServeNeededDefinitions();
    // Without its definition, each object of a kind would add an error that says nothing new.
    if (errors_.empty()) DecodeObjects();
    if (errors_.size() > kMaxCustomProblems) {
      errors_.resize(kMaxCustomProblems);
      errors_.emplace_back("and more problems");
    }
    return JoinErrors(errors_);
  }

 private:
  void ServeNeededDefinitions() {
    std::map<GroupKind, const Manifest*> unserved;
    for (const Manifest& manifest : manifests_) {
      if (manifest.kind != &kinds::kCustomResourceDefinition) continue;
      const auto& spec = DefinitionIn(manifest).spec();
      // Of two definitions of a kind, the later one is also the one that an apply leaves in force.
      unserved[{spec.group(), spec.names().kind()}] = &manifest;
    }
    for (const Manifest& manifest : manifests_) {
      if (manifest.kind != nullptr) continue;
      const auto needed = unserved.extract(GroupKindStatedBy(manifest));
      if (needed.empty()) continue;
      const absl::Status added = AddDefinedKind(*needed.mapped(), catalog_);
      if (!added.ok()) errors_.emplace_back(added.message());
    }
  }

  void DecodeObjects() {
    for (Manifest& manifest : manifests_) {
      if (errors_.size() > kMaxCustomProblems) return;
      if (manifest.kind != nullptr) continue;
      const ObjectProblems problems = Decode(manifest);
      for (const FieldProblem& error : problems.errors) {
        errors_.push_back(LineAbout(manifest, error));
      }
      for (const FieldProblem& warning : problems.warnings) {
        manifest.warnings.push_back(LineAbout(manifest, warning));
      }
    }
  }

  ObjectProblems Decode(Manifest& manifest) const {
    const KindVersion* served = catalog_.FindByName(StringMember(manifest.json, "apiVersion"),
                                                    StringMember(manifest.json, "kind"));
    if (served == nullptr || served->custom == nullptr) {
      if (options_.allow_other_kinds) return {};
      return {.errors = {ExplainUnknownKind(catalog_, manifest.json)}};
    }
    manifest.kind = &served->kind;
    manifest.custom = served->custom->shared_from_this();
    manifest.version = served->version;
    manifest.awaits_definition =
        options_.catalog->FindCustom(served->custom->definition->name()) != served->custom;
    return SortProblems(ReadCustomMessage(manifest), options_);
  }

  const absl::Span<Manifest> manifests_;
  const ManifestOptions& options_;
  Catalog catalog_;  // That of the options, and the kinds that the manifests define and use.
  std::vector<std::string> errors_;
};

}  // namespace

absl::Status DecodeCustomManifests(absl::Span<Manifest> manifests, ManifestOptions options) {
  const auto has_kind = [](const Manifest& manifest) { return manifest.kind != nullptr; };
  if (absl::c_all_of(manifests, has_kind)) return absl::OkStatus();
  return CustomManifestDecoder(manifests, options).Run();
}

}  // namespace pinnace
