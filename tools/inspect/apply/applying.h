#pragma once

#include "libs/client/write.h"
#include "tools/inspect/apply/manifest_files.h"

// From manifests to writes, and from the server's refusals back to the lines of the files.
namespace pinnace::inspect {

// Moves to the front what other objects need in order to be created.
void PutFoundationsFirst(std::vector<NamedManifest>& manifests);

// Like `kubectl apply`, the file wins over whoever set a field before.
WriteBatch ToApply(const std::vector<NamedManifest>& manifests, bool dry_run);

bool LacksNamespace(const absl::Status& status);

// A line for each refusal, at its place in the file.
std::vector<std::string> Refusals(const std::vector<NamedManifest>& manifests,
                                  const std::vector<WriteResult>& results);

}  // namespace pinnace::inspect
