#pragma once

#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "libs/client/write.h"
#include "tools/inspect/apply/manifest_files.h"

// Turns manifests into writes, and the server's refusals into messages about the lines of files.
namespace pinnace::inspect {

// The manager, in managedFields, of the fields that the tools set.
inline constexpr char kFieldManager[] = "pinnace";

// Moves Namespaces, PriorityClasses and CustomResourceDefinitions to the front, because other
// objects may need them in order to be created. The order is otherwise kept.
void PutPrerequisitesFirst(std::vector<NamedManifest>& manifests);

// Returns a server-side apply for each manifest. As with `kubectl apply`, the file wins over
// whoever set a field before.
WriteBatch ToApply(const std::vector<NamedManifest>& manifests, bool dry_run);

// Applies the manifests, whose prerequisites must come first, by calling `commit` once or twice.
// Returns a result for each.
using Committer = absl::FunctionRef<absl::StatusOr<std::vector<WriteResult>>(WriteBatch)>;
absl::StatusOr<std::vector<WriteResult>> ApplyInOrder(const std::vector<NamedManifest>& manifests,
                                                      Committer commit);

// Returns a line for each refusal among `results`, which names its place in the file. `results`
// has one entry for each manifest.
std::vector<std::string> Refusals(const std::vector<NamedManifest>& manifests,
                                  const std::vector<WriteResult>& results);

}  // namespace pinnace::inspect
