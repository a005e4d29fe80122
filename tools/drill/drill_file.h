#pragma once

#include <functional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "tools/drill/drill.h"

namespace pinnace::drill {

// Reads the manifests of a file or folder that a drill names, as ReadBuiltInManifests() does. The
// drill's definitions decide what its other objects are.
using ManifestSource =
    std::function<absl::StatusOr<std::vector<Manifest>>(const std::string& path)>;

// Reads a drill, and finds every mistake that can be found without running it. The error has a line
// for each mistake, which starts with `source` and a line number. The manifests are tried on a
// throwaway api-server.
absl::StatusOr<Drill> ReadDrill(absl::string_view text, const std::string& source,
                                const ManifestSource& read);

// Reads the drill in a file. The paths in the drill are relative to the file's folder.
absl::StatusOr<Drill> ReadDrillFile(const std::string& path);

}  // namespace pinnace::drill
