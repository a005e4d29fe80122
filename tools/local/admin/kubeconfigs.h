#pragma once

#include <filesystem>
#include <optional>

#include <absl/status/statusor.h>

#include "tools/local/cluster/kubeconfig_file.h"

// The two kubeconfigs on disk: the cluster's own, and the one that the user's kubectl reads.
namespace pinnace::local {

// Returns the path of the cluster's own kubeconfig, or an error that says how to get one.
absl::StatusOr<std::filesystem::path> FindClusterKubeconfig(const std::filesystem::path& folder);

struct KubeconfigMergeReport {
  std::filesystem::path named_file;  // The user's kubeconfig, as the environment names it.
  std::filesystem::path real_file;   // The same file, after following any links.
  bool changed = false;              // False if the file already had the context.
  bool is_current = false;           // Whether the context is now the current one.
  // `backup` and `readable_by_others` are set only if an existing file was rewritten.
  std::optional<std::filesystem::path> backup;
  bool readable_by_others = false;
};

// Adds the cluster to the first file in $KUBECONFIG, or else to ~/.kube/config, under kubectl's
// lock. Rewriting a file loses its comments, so a backup is left beside it. After an error, the
// file is unchanged.
absl::StatusOr<KubeconfigMergeReport> MergeIntoUserKubeconfig(const KubeconfigMerge& merge);

}  // namespace pinnace::local
