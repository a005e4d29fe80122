#pragma once

#include <string>
#include <vector>

#include "libs/client/write.h"
#include "tools/inspect/apply/manifest_files.h"

// Turns manifests into writes, and the server's refusals into messages about the lines of files.
namespace pinnace::inspect {

// The manager, in managedFields, of the fields that the tools set.
inline constexpr char kFieldManager[] = "pinnace";

// Moves Namespaces and PriorityClasses to the front, because other objects may need them in order
// to be created. The order is otherwise kept.
void PutPrerequisitesFirst(std::vector<NamedManifest>& manifests);

// Returns a server-side apply for each manifest. As with `kubectl apply`, the file wins over
// whoever set a field before.
WriteBatch ToApply(const std::vector<NamedManifest>& manifests, bool dry_run);

// Returns a line for each refusal among `results`, which names its place in the file. `results`
// has one entry for each manifest.
std::vector<std::string> Refusals(const std::vector<NamedManifest>& manifests,
                                  const std::vector<WriteResult>& results);

}  // namespace pinnace::inspect
