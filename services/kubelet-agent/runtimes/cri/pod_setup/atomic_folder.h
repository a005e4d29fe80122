#pragma once

#include <filesystem>
#include <string>

#include <absl/container/btree_map.h>
#include <absl/status/status.h>

namespace pinnace::kubelet_agent {

struct FileContent {
  std::string bytes;
  unsigned mode = 0644;

  friend bool operator==(const FileContent&, const FileContent&) = default;
};

// Files by their relative paths, which are in normal form and do not begin with "..".
using FolderContent = absl::btree_map<std::string, FileContent>;

// Replaces all of a folder's files at one instant, unless they are the same already. The layout is
// that of the kubelet's AtomicWriter, as programs watch `..data` to learn of changes:
//
//   app.conf -> ..data/app.conf
//   ..data   -> ..Xy12zA
//   ..Xy12zA/app.conf
//
// Files get the folder's group if it has the set-group-ID bit.
absl::Status WriteAtomicFolder(const std::filesystem::path& folder, const FolderContent& files);

}  // namespace pinnace::kubelet_agent
