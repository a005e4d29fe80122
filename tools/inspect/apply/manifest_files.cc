#include "tools/inspect/apply/manifest_files.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <iostream>
#include <iterator>
#include <system_error>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/base/files.h"
#include "libs/object/encode.h"
#include "libs/object/errors.h"
#include "libs/object/well_known.h"
#include "pinnace/v1/meta.pb.h"
#include "services/api-server/registry/options.h"

namespace pinnace::inspect {
namespace {

namespace fs = std::filesystem;

// The api-server checks the size too, but it can only do so for an object that fits into a request.
absl::Status CheckObjectSize(const Manifest& manifest) {
  const size_t bytes = manifest.message->ByteSizeLong();
  if (bytes <= api_server::kMaxObjectBytes) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(manifest.Locate(), ": the ", manifest.kind->name, " is too large: it has ",
                   bytes, " bytes, and the limit is ", api_server::kMaxObjectBytes,
                   " (1.5 MiB); split it, or keep the data elsewhere"));
}

absl::StatusOr<ObjectKey> KeyOf(const Manifest& manifest, const std::string& chosen_namespace) {
  const v1::ObjectMeta& metadata = MetadataOf(*manifest.message);
  if (metadata.name().empty()) {
    return absl::InvalidArgumentError(manifest.Explain(
        "metadata.name",
        metadata.generate_name().empty()
            ? "missing; every object needs a name"
            : "missing; generateName would make a new object each time, so give a name"));
  }
  if (!manifest.kind->namespaced) return ObjectKey{.name = metadata.name()};
  const std::string& own = metadata.namespace_();
  const bool both_given = !own.empty() && !chosen_namespace.empty();
  if (both_given && own != chosen_namespace) {
    return absl::InvalidArgumentError(manifest.Explain(
        "metadata.namespace", absl::StrCat("is \"", own, "\", but -n says \"", chosen_namespace,
                                           "\"; leave one of them out")));
  }
  const std::string& ns = own.empty() ? chosen_namespace : own;
  return ObjectKey{ns.empty() ? kDefaultNamespace : ns, metadata.name()};
}

absl::StatusOr<std::vector<Manifest>> ParseManifestFile(const std::string& path) {
  const absl::StatusOr<std::string> text = ReadFileOrInput(path);
  if (!text.ok()) return text.status();
  return ReadBuiltInManifests(*text, SourceName(path));
}

}  // namespace

void CollectFiles(const fs::path& folder, bool recursive, std::vector<std::string>& files,
                  std::vector<std::string>& errors) {
  std::error_code error;
  std::vector<fs::directory_entry> entries(fs::directory_iterator(folder, error), {});
  if (error) errors.push_back(absl::StrCat("cannot read ", folder.string(), ": ", error.message()));
  std::ranges::sort(entries);
  for (const fs::directory_entry& entry : entries) {
    const fs::path extension = entry.path().extension();
    if (entry.is_directory(error)) {
      if (recursive && !entry.is_symlink(error)) CollectFiles(entry, recursive, files, errors);
    } else if (extension == ".yaml" || extension == ".yml" || extension == ".json") {
      files.push_back(entry.path());
    }
  }
}

absl::StatusOr<std::string> ReadFileOrInput(const std::string& path) {
  if (path != "-") return ReadFile(path);
  std::string text;
  constexpr size_t kBlockBytes = 64 << 10;
  std::array<char, kBlockBytes> block{};
  while (true) {
    std::cin.read(block.data(), block.size());
    if (std::cin.gcount() == 0) return text;
    text.append(block.data(), std::cin.gcount());
  }
}

absl::StatusOr<std::vector<Manifest>> ReadManifestFile(const std::string& path) {
  const absl::StatusOr<std::string> text = ReadFileOrInput(path);
  if (!text.ok()) return text.status();
  return ReadManifests(*text, SourceName(path));
}

void NameManifests(std::vector<Manifest> manifests, const std::string& ns,
                   std::vector<NamedManifest>& named, std::vector<std::string>& errors) {
  for (Manifest& manifest : manifests) {
    if (const absl::Status size = CheckObjectSize(manifest); !size.ok()) {
      errors.emplace_back(size.message());
      continue;
    }
    if (absl::StatusOr<ObjectKey> key = KeyOf(manifest, ns); key.ok()) {
      named.push_back({std::move(manifest), *std::move(key)});
    } else {
      errors.emplace_back(key.status().message());
    }
  }
}

absl::StatusOr<std::vector<Manifest>> ParseManifestFiles(const FileOptions& options) {
  std::vector<std::string> errors;
  std::vector<std::string> files;
  for (const std::string& path : options.paths) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) {
      CollectFiles(path, options.recursive, files, errors);
    } else {
      files.push_back(path);
    }
  }

  std::vector<Manifest> all;
  for (const std::string& file : files) {
    absl::StatusOr<std::vector<Manifest>> manifests = ParseManifestFile(file);
    if (manifests.ok()) {
      std::ranges::move(*manifests, std::back_inserter(all));
    } else {
      errors.emplace_back(manifests.status().message());
    }
  }
  if (!errors.empty()) return JoinErrors(errors);
  if (all.empty()) {
    return absl::InvalidArgumentError("there is no object in " +
                                      absl::StrJoin(options.paths, ", "));
  }
  return all;
}

absl::StatusOr<std::vector<NamedManifest>> CompleteManifests(std::vector<Manifest> manifests,
                                                             const std::string& ns,
                                                             const Catalog& catalog) {
  absl::Status status = DecodeCustomManifests(absl::MakeSpan(manifests), {.catalog = &catalog});
  if (!status.ok()) return status;
  std::vector<NamedManifest> named;
  std::vector<std::string> errors;
  NameManifests(std::move(manifests), ns, named, errors);
  if (!errors.empty()) return JoinErrors(errors);
  return named;
}

absl::StatusOr<std::vector<NamedManifest>> ReadManifestFiles(const FileOptions& options,
                                                             CatalogSource get_catalog) {
  absl::StatusOr<std::vector<Manifest>> manifests = ParseManifestFiles(options);
  if (!manifests.ok()) return manifests.status();
  const bool all_built_in = std::ranges::all_of(
      *manifests, [](const Manifest& manifest) { return manifest.kind != nullptr; });
  const absl::StatusOr<Catalog> catalog = all_built_in ? BuiltInCatalog() : get_catalog();
  if (!catalog.ok()) return catalog.status();
  return CompleteManifests(*std::move(manifests), options.ns, *catalog);
}

}  // namespace pinnace::inspect
