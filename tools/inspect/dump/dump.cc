#include "tools/inspect/dump/dump.h"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <iterator>
#include <set>
#include <system_error>
#include <thread>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/base/text.h"
#include "libs/catalog/kind_rules.h"
#include "libs/codec/object_json.h"
#include "libs/kinds/built_in.h"
#include "libs/object/errors.h"
#include "libs/object/kind_set.h"
#include "libs/object/well_known.h"
#include "libs/views/node.h"
#include "pinnace/v1/meta.pb.h"
#include "pinnace/v1/node.pb.h"
#include "tools/inspect/apply/manifest_files.h"
#include "tools/inspect/catalogs.h"
#include "tools/inspect/dump/cluster_info.h"
#include "tools/inspect/dump/dumped_definitions.h"
#include "tools/inspect/dump/list_pieces.h"

namespace pinnace::inspect {
namespace {

constexpr size_t kMaxWarnings = 5;

// The objects that one text holds, or in `status` why it cannot be read.
struct Contents {
  absl::Status status;
  std::vector<ObjectPtr> objects;
  std::vector<std::string> warnings;
  OtherObjects others;
  // The objects that may be custom. Their definitions may be in another text.
  std::vector<v1::CustomObject> custom;
  std::set<std::string> other_kinds;  // The kinds whose objects were left out.
};

std::string QuotedKind(absl::string_view api_version, absl::string_view kind) {
  return QuotedExcerpt(absl::StrCat(api_version, " ", kind));
}

void AddObjectOfOtherKind(const Json& json, Contents& contents) {
  if (contents.others.Put(json)) return;
  v1::CustomObject object;
  if (FromJson(json, object).ok()) {
    contents.custom.push_back(std::move(object));
  } else {
    contents.other_kinds.insert(
        QuotedKind(StringMember(json, "apiVersion"), StringMember(json, "kind")));
  }
}

Contents ContentsOf(absl::string_view text, absl::string_view source, int first_line = 1) {
  const absl::StatusOr<std::vector<Manifest>> manifests = ReadBuiltInManifests(
      text, source,
      {.allow_unknown_fields = true, .allow_other_kinds = true, .first_line = first_line});
  if (!manifests.ok()) return {manifests.status()};
  Contents contents;
  for (const Manifest& manifest : *manifests) {
    for (const std::string& warning : manifest.warnings) {
      if (contents.warnings.size() < kMaxWarnings) contents.warnings.push_back(warning);
    }
    if (manifest.kind == nullptr) {
      AddObjectOfOtherKind(manifest.json, contents);
      continue;
    }
    v1::ObjectMeta& metadata = MutableMetadataOf(*manifest.message);
    if (metadata.name().empty()) {
      return {absl::InvalidArgumentError(
          manifest.Explain("metadata.name", "missing; every object needs a name"))};
    }
    if (!manifest.kind->namespaced) {
      metadata.clear_namespace_();
    } else if (metadata.namespace_().empty()) {
      metadata.set_namespace_(kDefaultNamespace);
    }
    BuiltInRulesOf(*manifest.kind).SetDefaults(*manifest.message);
    auto* definition = dynamic_cast<CustomResourceDefinition*>(manifest.message.get());
    if (definition != nullptr && !EstablishDumped(*definition)) {
      contents.warnings.push_back(manifest.Explain(
          "spec", "the definition lacks valid names or a storage version, and was left out"));
      continue;
    }
    contents.objects.push_back(Object::From(*manifest.message));
  }
  return contents;
}

// Reads the text on all cores, if it is a long List. The contents are in the order of the text.
std::vector<Contents> ReadInPieces(absl::string_view text, absl::string_view source) {
  const CutList cut = CutIntoPieces(text);
  if (cut.pieces.empty()) return {ContentsOf(text, source)};
  std::vector<Contents> all(cut.pieces.size() + 1);
  std::atomic<size_t> next_piece = 0;
  const auto read_pieces = [&] {
    while (true) {
      const size_t i = next_piece.fetch_add(1);
      if (i >= cut.pieces.size()) return;
      all[i] = ContentsOf(cut.pieces[i].AsList(), source, cut.pieces[i].first_line);
    }
  };
  {
    std::vector<std::jthread> threads;
    for (unsigned i = 1; i < std::thread::hardware_concurrency(); ++i) {
      threads.emplace_back(read_pieces);
    }
    all.back() = ContentsOf(cut.rest, source);
    read_pieces();
  }
  if (absl::c_all_of(all, [](const Contents& piece) { return piece.status.ok(); })) return all;
  // Cutting the text into pieces may have separated a YAML alias from its anchor. Any other error
  // is also reported best by reading the whole text.
  return {ContentsOf(text, source)};
}

// Returns the paths, with each folder replaced by the files of objects in it, at any depth.
absl::StatusOr<std::vector<std::string>> FilesOfDump(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  std::vector<std::string> errors;
  for (const std::string& path : paths) {
    if (std::error_code unused; std::filesystem::is_directory(path, unused)) {
      CollectFiles(path, /*recursive=*/true, files, errors);
    } else {
      files.push_back(path);
    }
  }
  if (!errors.empty()) return JoinErrors(errors);
  return files;
}

bool IsPinnaceNode(const Object& node) {
  const absl::string_view version = KubeletVersionOf(node);
  return absl::EndsWith(version, "+pinnace") || absl::EndsWith(version, "+simulated");
}

void AddContents(Contents& contents, Dump& dump) {
  for (ObjectPtr& object : contents.objects) {
    ObjectTable& table = dump.tables[&object->kind()];
    table.Put(std::move(object));
  }
  for (std::string& warning : contents.warnings) {
    if (dump.warnings.size() < kMaxWarnings) dump.warnings.push_back(std::move(warning));
  }
  dump.others.Merge(std::move(contents.others));
}

// Adds the objects that the dump has a definition for, and notes the kinds of the others.
void AddCustomObjects(std::vector<v1::CustomObject> objects, Dump& dump,
                      std::set<std::string>& other_kinds) {
  if (objects.empty()) return;
  const Catalog catalog = dump.MakeCatalog();
  for (v1::CustomObject& dumped : objects) {
    std::string kind = QuotedKind(dumped.api_version(), dumped.kind());
    if (const ObjectPtr object = CompleteDumped(std::move(dumped), catalog)) {
      dump.tables[&object->kind()].Put(object);
    } else {
      other_kinds.insert(std::move(kind));
    }
  }
}

// Returns the kind of `owner` if it is built in or the dump has had objects of it, or else null.
const Kind* KindOfOwner(const Owner& owner, const Dump& dump) {
  if (const Kind* kind = BuiltInKinds().FindByName(owner.api_version, owner.kind)) return kind;
  for (const auto& [kind, objects] : dump.tables) {
    const bool has_name = kind->name == owner.kind && kind->group == GroupOf(owner.api_version);
    if (kind->custom() && has_name) return kind;
  }
  return nullptr;
}

}  // namespace

Catalog Dump::MakeCatalog() const { return CatalogOf(Of(kinds::kCustomResourceDefinition)); }

ObjectPtr Dump::FindOwner(const Object& object, const Owner& owner) const {
  const Kind* kind = KindOfOwner(owner, *this);
  if (kind == nullptr) return nullptr;
  const ObjectPtr& found = Of(*kind).Find(kind->namespaced ? object.ns() : "", owner.name);
  return found != nullptr && found->uid() == owner.uid ? found : nullptr;
}

ObjectPtr Dump::ControllerOf(const Object& object) const {
  const Owner* owner = object.controller();
  return owner == nullptr ? nullptr : FindOwner(object, *owner);
}

absl::StatusOr<Dump> ReadDump(const std::vector<std::string>& paths) {
  Dump dump;
  std::set<std::string> other_kinds;
  const absl::StatusOr<std::vector<std::string>> files = FilesOfDump(paths);
  if (!files.ok()) return files.status();
  bool is_cluster_info = false;
  std::vector<v1::CustomObject> custom;
  for (const std::string& path : *files) {
    absl::StatusOr<std::string> text = ReadFileOrInput(path);
    if (!text.ok()) return text.status();
    const absl::StatusOr<bool> had_logs = RemoveLogs(*text, SourceName(path));
    if (!had_logs.ok()) return had_logs.status();
    // Only the folder of `kubectl cluster-info dump` has a file of this name.
    const bool has_telltale_name = std::filesystem::path(path).stem() == "replication-controllers";
    if (*had_logs || has_telltale_name) is_cluster_info = true;
    for (Contents& contents : ReadInPieces(*text, SourceName(path))) {
      if (!contents.status.ok()) return contents.status;
      AddContents(contents, dump);
      std::ranges::move(contents.custom, std::back_inserter(custom));
      other_kinds.merge(contents.other_kinds);
    }
  }
  AddCustomObjects(std::move(custom), dump, other_kinds);
  if (dump.tables.empty() && other_kinds.empty()) {
    return absl::InvalidArgumentError("there is no object in " +
                                      Printable(absl::StrJoin(paths, ", ")));
  }
  if (!other_kinds.empty()) {
    dump.warnings.push_back("objects of these kinds were left out: " +
                            absl::StrJoin(other_kinds, ", "));
  }
  if (is_cluster_info && dump.Of(kinds::kPodDisruptionBudget).empty()) {
    dump.warnings.push_back(
        "`kubectl cluster-info dump` leaves out budgets, StatefulSets, Jobs and claims, and "
        "without -A most namespaces; what no pod shows is supposed not to exist");
  }
  dump.is_pinnace = absl::c_any_of(dump.Of(kinds::kNode),
                                   [](const auto& entry) { return IsPinnaceNode(*entry.second); });
  if (dump.Of(kinds::kNode).empty()) {
    dump.warnings.push_back("there is no Node in " + Printable(absl::StrJoin(paths, ", ")));
  }
  return dump;
}

absl::StatusOr<Dump> TakeDump(local::Connection& cluster, std::vector<Selection> selections) {
  Dump dump{.is_pinnace = true};
  const auto on_batch = [&](const WatchBatch& batch) {
    for (const WatchEvent& event : batch.events) {
      const ObjectPtr& object = event.object;
      ObjectTable& table = dump.tables[&object->kind()];
      if (event.type == WatchEvent::Type::kDeleted) {
        table.Remove(object->ns(), object->name());
      } else {
        table.Put(object);
      }
    }
    // The first batch that has a revision completes the objects at that revision.
    return batch.revision != 0 ? local::Connection::Next::kStop
                               : local::Connection::Next::kContinue;
  };
  const absl::Status status = cluster.Watch({.selections = std::move(selections)}, on_batch);
  if (!status.ok()) return status;
  return dump;
}

}  // namespace pinnace::inspect
