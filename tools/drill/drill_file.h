#pragma once

#include <functional>

#include "tools/drill/drill.h"

namespace pinnace::drill {

// Reads the manifests of a file or folder that a drill names.
using ManifestSource =
    std::function<absl::StatusOr<std::vector<inspect::NamedManifest>>(const std::string& path)>;

// Finds every mistake that can be found without running the drill. The error has a line for each,
// which starts with `source` and a line number. The manifests are tried on a throwaway api-server.
absl::StatusOr<Drill> ReadDrill(absl::string_view text, const std::string& source,
                                const ManifestSource& read);

// Paths in the file are taken from its folder.
absl::StatusOr<Drill> ReadDrillFile(const std::string& path);

}  // namespace pinnace::drill
