#include "tools/pinnace/objects/targets.h"

#include <iostream>
#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/types/span.h>

#include "libs/base/text.h"
#include "libs/object/blank_selector.h"
#include "libs/object/errors.h"
#include "libs/object/well_known.h"
#include "tools/inspect/apply/applying.h"
#include "tools/pinnace/file_options.h"
#include "tools/pinnace/objects/kind_words.h"

namespace pinnace::cli {
namespace {

Target TargetOf(const KindVersion& served, absl::string_view name, const TargetOptions& options) {
  const Kind& kind = served.kind;
  Selection selection{.kind = &kind,
                      .label_selector = options.label_selector,
                      .field_selector = options.field_selector};
  if (kind.custom()) selection.version = served.version;
  if (kind.namespaced && !options.all_namespaces) {
    selection.ns = options.files.ns.empty() ? kDefaultNamespace : options.files.ns;
  }
  return {std::move(selection), std::string(name)};
}

// Parses words of the form `pod/web rs/db`.
absl::StatusOr<std::vector<Target>> ParseTypedNames(const TargetOptions& options,
                                                    LazyCluster& cluster) {
  std::vector<Target> targets;
  for (const std::string& word : options.words) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(word, absl::MaxSplits('/', 1));
    const auto& [spelling, name] = parts;
    if (name.empty()) {
      return absl::InvalidArgumentError(absl::StrCat("write \"", word, "\" as KIND/NAME"));
    }
    const absl::StatusOr<const KindVersion*> kind = ParseKind(spelling, cluster);
    if (!kind.ok()) return kind.status();
    targets.push_back(TargetOf(**kind, name, options));
  }
  return targets;
}

// Parses words of the form `pods,rs` or `pod web db`.
absl::StatusOr<std::vector<Target>> ParseKindsAndNames(const TargetOptions& options,
                                                       LazyCluster& cluster) {
  const absl::StatusOr<std::vector<const KindVersion*>> kinds =
      ParseKinds(options.words.front(), cluster);
  if (!kinds.ok()) return kinds.status();
  const absl::Span<const std::string> names = absl::MakeConstSpan(options.words).subspan(1);
  std::vector<Target> targets;
  for (const KindVersion* kind : *kinds) {
    if (names.empty()) targets.push_back(TargetOf(*kind, /*name=*/"", options));
    for (const std::string& name : names) {
      // An unset shell variable must not come to mean every object.
      if (name.empty()) return absl::InvalidArgumentError("a name may not be empty");
      targets.push_back(TargetOf(*kind, name, options));
    }
  }
  return targets;
}

absl::StatusOr<std::vector<Target>> ParseWords(const TargetOptions& options, LazyCluster& cluster) {
  if (absl::StrContains(options.words.front(), '/')) return ParseTypedNames(options, cluster);
  return ParseKindsAndNames(options, cluster);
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

absl::StatusOr<std::vector<Target>> TargetsInFiles(const inspect::FileOptions& files,
                                                   LazyCluster& cluster) {
  const absl::StatusOr<std::vector<inspect::NamedManifest>> manifests =
      cluster.ReadManifests(files);
  if (!manifests.ok()) return manifests.status();
  std::vector<Target> targets;
  for (const auto& [manifest, key] : *manifests) {
    targets.push_back(
        {.selection = {.kind = manifest.kind, .ns = key.ns, .version = manifest.version},
         .name = key.name});
  }
  return targets;
}

absl::StatusOr<ObjectPtr> GetTarget(const LazyCluster& cluster, const Selection& selection,
                                    const std::string& name) {
  const Kind& kind = *selection.kind;
  // A file may define a kind, or a version, that the cluster lacks.
  if (cluster.catalog().Find(kind, selection.version) == nullptr) return NotFoundError(kind, name);
  return cluster.connection().Get(kind, {selection.ns, name}, selection.version);
}

}  // namespace

const KindVersion& FoundObjects::VersionOf(const Object& object) const {
  const Catalog& catalog = cluster.catalog();
  const KindVersion* served = catalog.Find(object.ApiVersion(), object.kind().plural);
  return served != nullptr ? *served : catalog.StorageVersionOf(object.kind());
}

Write FoundObjects::WriteTo(const Object& object, Write::Action action) const {
  return {.kind = &object.kind(),
          .key = object.key(),
          .action = std::move(action),
          .field_manager = inspect::kFieldManager,
          .version = object.kind().custom() ? VersionOf(object).version : ""};
}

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

absl::StatusOr<std::vector<Target>> ParseTargets(const TargetOptions& options,
                                                 LazyCluster& cluster) {
  if (options.words.empty() == options.files.paths.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("give either a kind (", KnownKinds(cluster.catalog()), ") or -f"));
  }
  absl::StatusOr<std::vector<Target>> targets =
      options.words.empty() ? TargetsInFiles(options.files, cluster) : ParseWords(options, cluster);
  if (!targets.ok()) return targets;
  for (const Target& target : *targets) {
    if (absl::Status status = CheckTarget(target, options); !status.ok()) return status;
  }
  return targets;
}

absl::StatusOr<FoundObjects> FindObjects(const GlobalOptions& globals,
                                         const TargetOptions& options) {
  LazyCluster cluster(globals.Folder());
  absl::StatusOr<std::vector<Target>> targets = ParseTargets(options, cluster);
  if (!targets.ok()) return targets.status();
  if (absl::Status status = cluster.Connect(); !status.ok()) return status;

  FoundObjects found{.cluster = std::move(cluster), .targets = *std::move(targets)};
  for (const auto& [selection, name] : found.targets) {
    if (name.empty()) {
      const absl::StatusOr<ListPage> page = found.connection().List(selection);
      if (!page.ok()) return page.status();
      found.objects.insert(found.objects.end(), page->objects.begin(), page->objects.end());
      continue;
    }
    absl::StatusOr<ObjectPtr> object = GetTarget(found.cluster, selection, name);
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
