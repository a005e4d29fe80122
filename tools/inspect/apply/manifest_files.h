#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "libs/kinds/manifests/manifest.h"
#include "libs/object/object_key.h"

namespace pinnace::inspect {

// The options -f, -R and -n.
struct FileOptions {
  std::vector<std::string> paths;
  bool recursive = false;
  std::string ns;
};

struct NamedManifest {
  Manifest manifest;
  ObjectKey key;  // In the manifest's namespace, else that of -n, else "default".
};

// Adds the folder's .yaml, .yml and .json files to `files`, by name, or a line to `errors`.
void CollectFiles(const std::filesystem::path& folder, bool recursive,
                  std::vector<std::string>& files, std::vector<std::string>& errors);

// In these, the path "-" is standard input.
absl::StatusOr<std::string> ReadFileOrInput(const std::string& path);
inline std::string SourceName(const std::string& path) { return path == "-" ? "<stdin>" : path; }
absl::StatusOr<std::vector<Manifest>> ReadManifestFile(const std::string& path);

// Adds each to `named`, or a line about it to `errors`. `ns` is that of -n.
void NameManifests(std::vector<Manifest> manifests, const std::string& ns,
                   std::vector<NamedManifest>& named, std::vector<std::string>& errors);

// Reads files, the .yaml, .yml and .json files of folders, and standard input for "-". The error
// has a line for each problem in any of them. Finding no object at all is one.
absl::StatusOr<std::vector<NamedManifest>> ReadManifestFiles(const FileOptions& options);

}  // namespace pinnace::inspect
