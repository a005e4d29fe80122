#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "libs/kinds/manifests/manifest.h"
#include "libs/object/object_key.h"

namespace pinnace::inspect {

// Which manifests to read, as the flags -f, -R and -n say.
struct FileOptions {
  std::vector<std::string> paths;  // Files, folders, or "-" for standard input.
  bool recursive = false;          // Whether the folders inside a folder are read too.
  std::string ns;                  // The namespace for objects that name none. It may be empty.
};

struct NamedManifest {
  Manifest manifest;
  ObjectKey key;  // The namespace is the manifest's own, else FileOptions::ns, else "default".
};

// Adds the folder's .yaml, .yml and .json files to `files`, sorted by name. A folder that cannot be
// read adds a line to `errors`.
void CollectFiles(const std::filesystem::path& folder, bool recursive,
                  std::vector<std::string>& files, std::vector<std::string>& errors);

// Returns the content of a file, or of standard input for the path "-".
absl::StatusOr<std::string> ReadFileOrInput(const std::string& path);
// Returns the name by which messages refer to `path`.
inline std::string SourceName(const std::string& path) { return path == "-" ? "<stdin>" : path; }
// Parses the manifests in a file, or in standard input for the path "-", as ReadManifests() does.
absl::StatusOr<std::vector<Manifest>> ReadManifestFile(const std::string& path);

// Gives each manifest its key and adds it to `named`, or adds a line about it to `errors`. `ns` is
// as in FileOptions.
void NameManifests(std::vector<Manifest> manifests, const std::string& ns,
                   std::vector<NamedManifest>& named, std::vector<std::string>& errors);

// Reads files, the .yaml, .yml and .json files of folders, and standard input for "-", as
// ReadBuiltInManifests() does. The error has a line for each problem in any of them. It is also an
// error to find no object at all.
absl::StatusOr<std::vector<Manifest>> ParseManifestFiles(const FileOptions& options);

// Decodes the custom objects among `manifests`, by the kinds of `catalog` and those that the
// manifests define. Then gives each manifest its key. `ns` is as in FileOptions.
absl::StatusOr<std::vector<NamedManifest>> CompleteManifests(std::vector<Manifest> manifests,
                                                             const std::string& ns,
                                                             const Catalog& catalog);

// Does both ParseManifestFiles() and CompleteManifests(). It calls `get_catalog` only if the files
// hold an object that is not built in.
using CatalogSource = absl::FunctionRef<absl::StatusOr<Catalog>()>;
absl::StatusOr<std::vector<NamedManifest>> ReadManifestFiles(const FileOptions& options,
                                                             CatalogSource get_catalog);

}  // namespace pinnace::inspect
