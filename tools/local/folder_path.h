#pragma once

#include <filesystem>
#include <string>

#include <absl/status/status.h>

// Where a cluster's folder is, and how messages tell the user to reach it.
namespace pinnace::local {

// Returns the cluster's folder as an absolute path: `named`, or if that is empty $PINNACE_DIR, or
// else `pinnace` in the XDG state folder.
std::filesystem::path ResolveFolder(const std::string& named);

// Returns "pinnace", with the --dir that the user must add to reach `folder`. Messages begin the
// commands that they suggest with it.
std::string ProgramFor(const std::filesystem::path& folder);

// Returns the error for a folder that holds no cluster, which says how to start one.
absl::Status NoClusterError(const std::filesystem::path& folder);

}  // namespace pinnace::local
