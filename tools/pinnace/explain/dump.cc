#include "tools/pinnace/explain/dump.h"

#include <set>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/api/kind_rules.h"
#include "libs/api/well_known.h"
#include "libs/base/text.h"
#include "pinnace/v1/meta.pb.h"
#include "tools/pinnace/objects/manifest_files.h"

namespace pinnace {
namespace {

constexpr size_t kMostWarnings = 5;

}  // namespace

const ObjectTable& Dump::Of(const Kind& kind) const {
  static const ObjectTable kNone;
  const auto found = tables.find(&kind);
  return found == tables.end() ? kNone : found->second;
}

absl::StatusOr<Dump> ReadDump(const std::vector<std::string>& paths) {
  Dump dump;
  std::set<std::string> other_kinds;
  for (const std::string& path : paths) {
    const absl::StatusOr<std::vector<Manifest>> manifests =
        ReadManifestFile(path, {.allow_unknown_fields = true, .allow_other_kinds = true});
    if (!manifests.ok()) return manifests.status();
    for (const Manifest& manifest : *manifests) {
      for (const std::string& warning : manifest.warnings) {
        if (dump.warnings.size() < kMostWarnings) dump.warnings.push_back(warning);
      }
      if (manifest.kind == nullptr) {
        other_kinds.insert(QuotedExcerpt(absl::StrCat(StringMember(manifest.json, "apiVersion"),
                                                      " ", StringMember(manifest.json, "kind"))));
        continue;
      }
      v1::ObjectMeta& metadata = MutableMetadataOf(*manifest.message);
      if (metadata.name().empty()) {
        return absl::InvalidArgumentError(
            manifest.Explain("metadata.name", "missing; every object needs a name"));
      }
      if (!manifest.kind->namespaced) metadata.clear_namespace_();
      if (manifest.kind->namespaced && metadata.namespace_().empty())
        metadata.set_namespace_(kDefaultNamespace);
      manifest.kind->rules().SetDefaults(*manifest.message);
      dump.tables[manifest.kind].Put(Object::From(*manifest.message));
    }
  }
  if (!other_kinds.empty()) {
    dump.warnings.push_back("objects of these kinds were left out: " +
                            absl::StrJoin(other_kinds, ", "));
  }
  if (dump.Of(kinds::kNode).empty()) {
    dump.warnings.push_back("there is no Node in " + Printable(absl::StrJoin(paths, ", ")));
  }
  return dump;
}

}  // namespace pinnace
