#include "tools/pinnace/objects/targets.h"

#include <iostream>
#include <optional>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <absl/types/span.h>

#include "libs/base/text.h"
#include "libs/kinds/built_in.h"
#include "libs/object/blank_selector.h"
#include "libs/object/kind_set.h"
#include "libs/object/well_known.h"
#include "tools/pinnace/file_options.h"

namespace pinnace::cli {
namespace {

std::string KnownKinds() {
  return absl::StrJoin(BuiltInKinds(), ", ", [](std::string* out, const Kind* kind) {
    absl::StrAppend(out, kind->plural);
  });
}

absl::Status UnknownKind(absl::string_view word) {
  std::vector<absl::string_view> spellings;
  for (const Kind* kind : BuiltInKinds()) spellings.push_back(kind->plural);
  const std::optional<absl::string_view> likely = ClosestMatch(word, spellings);
  const std::string hint =
      likely ? absl::StrCat("did you mean ", *likely, "?") : "it has " + KnownKinds();
  return absl::InvalidArgumentError(absl::StrCat("the server has no kind \"", word, "\"; ", hint));
}

// Parses a list such as "pods,rs", in which "all" stands for the kinds of that category.
absl::StatusOr<std::vector<const Kind*>> ParseKinds(absl::string_view list) {
  std::vector<const Kind*> kinds;
  for (const absl::string_view word : absl::StrSplit(list, ',')) {
    if (word == "all") {
      for (const KindVersion& served : BuiltInCatalog().built_in_versions()) {
        if (absl::c_linear_search(served.categories, "all")) kinds.push_back(&served.kind);
      }
    } else if (const Kind* kind = BuiltInCatalog().FindBySpelling(word)) {
      kinds.push_back(kind);
    } else {
      return UnknownKind(word);
    }
  }
  return kinds;
}

Target TargetOf(const Kind& kind, absl::string_view name, const TargetOptions& options) {
  Selection selection{.kind = &kind,
                      .label_selector = options.label_selector,
                      .field_selector = options.field_selector};
  if (kind.namespaced && !options.all_namespaces) {
    selection.ns = options.files.ns.empty() ? kDefaultNamespace : options.files.ns;
  }
  return {std::move(selection), std::string(name)};
}

// Parses words of the form `pod/web rs/db`.
absl::StatusOr<std::vector<Target>> ParseTypedNames(const TargetOptions& options) {
  std::vector<Target> targets;
  for (const std::string& word : options.words) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(word, absl::MaxSplits('/', 1));
    const auto& [spelling, name] = parts;
    if (name.empty()) {
      return absl::InvalidArgumentError(absl::StrCat("write \"", word, "\" as KIND/NAME"));
    }
    const Kind* kind = BuiltInCatalog().FindBySpelling(spelling);
    if (kind == nullptr) return UnknownKind(spelling);
    targets.push_back(TargetOf(*kind, name, options));
  }
  return targets;
}

// Parses words of the form `pods,rs` or `pod web db`.
absl::StatusOr<std::vector<Target>> ParseKindsAndNames(const TargetOptions& options) {
  const absl::StatusOr<std::vector<const Kind*>> kinds = ParseKinds(options.words.front());
  if (!kinds.ok()) return kinds.status();
  const absl::Span<const std::string> names = absl::MakeConstSpan(options.words).subspan(1);
  std::vector<Target> targets;
  for (const Kind* kind : *kinds) {
    if (names.empty()) targets.push_back(TargetOf(*kind, /*name=*/"", options));
    for (const std::string& name : names) {
      // An unset shell variable must not come to mean every object.
      if (name.empty()) return absl::InvalidArgumentError("a name may not be empty");
      targets.push_back(TargetOf(*kind, name, options));
    }
  }
  return targets;
}

absl::StatusOr<std::vector<Target>> ParseWords(const TargetOptions& options) {
  if (absl::StrContains(options.words.front(), '/')) return ParseTypedNames(options);
  return ParseKindsAndNames(options);
}

absl::Status CheckTarget(const Target& target, const TargetOptions& options) {
  const bool selects =
      !IsBlankSelector(options.label_selector) || !IsBlankSelector(options.field_selector);
  if (target.name.empty()) {
    if (selects || options.all) return absl::OkStatus();
    return absl::InvalidArgumentError(
        absl::StrCat("say which ", target.selection.kind->plural, ": by name, -l or --all"));
  }
  if (selects) return absl::InvalidArgumentError("give either names or a selector, not both");
  if (target.selection.kind->namespaced && target.selection.ns.empty()) {
    return absl::InvalidArgumentError("a name belongs to one namespace: use -n, not -A");
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Target>> TargetsInFiles(const inspect::FileOptions& files) {
  const absl::StatusOr<std::vector<inspect::NamedManifest>> manifests =
      inspect::ReadManifestFiles(files);
  if (!manifests.ok()) return manifests.status();
  std::vector<Target> targets;
  for (const auto& [manifest, key] : *manifests) {
    targets.push_back({.selection = {.kind = manifest.kind, .ns = key.ns}, .name = key.name});
  }
  return targets;
}

}  // namespace

void TargetOptions::AddTo(Command& command, Use use) {
  command.Option("objects", words, "KIND[,KIND] [NAME...], or KIND/NAME...").Placeholder("");
  command.Option("-l,--selector", label_selector, "Only objects with these labels: app=web")
      .Placeholder("LABELS");
  command
      .Option("--field-selector", field_selector, "Only those with these fields: spec.nodeName=a")
      .Placeholder("FIELDS");
  command.Flag("-A,--all-namespaces", all_namespaces, "Look in every namespace");
  AddFileOptions(command, files);
  all = use == Use::kRead;
  if (use == Use::kChange) command.Flag("--all", all, "Every object of the kind in the namespace");
}

absl::StatusOr<std::vector<Target>> ParseTargets(const TargetOptions& options) {
  if (options.words.empty() == options.files.paths.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("give either a kind (", KnownKinds(), ") or -f"));
  }
  absl::StatusOr<std::vector<Target>> targets =
      options.words.empty() ? TargetsInFiles(options.files) : ParseWords(options);
  if (!targets.ok()) return targets;
  for (const Target& target : *targets) {
    if (absl::Status status = CheckTarget(target, options); !status.ok()) return status;
  }
  return targets;
}

absl::StatusOr<FoundObjects> FindObjects(const GlobalOptions& globals,
                                         const TargetOptions& options) {
  absl::StatusOr<std::vector<Target>> targets = ParseTargets(options);
  if (!targets.ok()) return targets.status();
  absl::StatusOr<std::unique_ptr<local::Connection>> cluster =
      local::Connection::Open(globals.Folder());
  if (!cluster.ok()) return cluster.status();

  FoundObjects found{.cluster = *std::move(cluster), .targets = *std::move(targets)};
  for (const auto& [selection, name] : found.targets) {
    if (name.empty()) {
      const absl::StatusOr<ListPage> page = found.cluster->List(selection);
      if (!page.ok()) return page.status();
      found.objects.insert(found.objects.end(), page->objects.begin(), page->objects.end());
      continue;
    }
    absl::StatusOr<ObjectPtr> object = found.cluster->Get(*selection.kind, {selection.ns, name});
    if (object.ok()) {
      found.objects.push_back(*std::move(object));
    } else if (absl::IsNotFound(object.status())) {
      found.missing.emplace_back(object.status().message());
    } else {
      return object.status();
    }
  }
  return found;
}

void PrintIfNoneFound(const FoundObjects& found) {
  if (!found.objects.empty() || !found.missing.empty()) return;
  const std::string& ns = found.targets.front().selection.ns;
  std::cerr << "No resources found" << (ns.empty() ? "" : " in " + Printable(ns) + " namespace.")
            << "\n";
}

}  // namespace pinnace::cli
