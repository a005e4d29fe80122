#include "tools/inspect/apply/live_dry_run.h"

#include <cstddef>
#include <utility>

#include "libs/apply/dry_run.h"
#include "libs/apply/rehearsal.h"
#include "tools/inspect/apply/applying.h"

namespace pinnace::inspect {
namespace {

// Judges an object by a definition that the cluster does not have yet.
absl::StatusOr<WriteResult> RehearseOnStored(local::Connection& cluster, const Manifest& manifest,
                                             const Write& write) {
  absl::StatusOr<ObjectPtr> stored = cluster.Get(*write.kind, write.key);
  if (absl::IsUnavailable(stored.status())) return stored.status();
  // The kind may be new, or its objects unreadable until this apply has mended its conversion.
  return Rehearse(manifest, write, std::move(stored).value_or(nullptr));
}

}  // namespace

absl::StatusOr<std::vector<WriteResult>> DryRunApply(local::Connection& cluster,
                                                     const std::vector<NamedManifest>& manifests) {
  const std::vector<Write> writes = ToApply(manifests, /*dry_run=*/true).writes;
  WriteBatch batch = DryRunOf(writes);
  for (size_t i = 0; i < writes.size(); ++i) {
    if (manifests[i].manifest.awaits_definition) batch.writes[i] = NamespaceProbeFor(writes[i]);
  }
  absl::StatusOr<std::vector<WriteResult>> results = cluster.Commit(std::move(batch));
  if (!results.ok()) return results;

  for (size_t i = 0; i < writes.size(); ++i) {
    const Manifest& manifest = manifests[i].manifest;
    WriteResult& result = (*results)[i];
    const bool awaits_prerequisite = AwaitsPrerequisite(writes, i, result.status);
    if (manifest.awaits_definition && (result.status.ok() || awaits_prerequisite)) {
      absl::StatusOr<WriteResult> rehearsed = RehearseOnStored(cluster, manifest, writes[i]);
      if (!rehearsed.ok()) return rehearsed.status();
      result = *std::move(rehearsed);
    } else if (awaits_prerequisite) {
      result = ResultOfStandIn(cluster.Commit(StandInFor(writes, i, *manifest.message)).status());
    }
  }
  return results;
}

}  // namespace pinnace::inspect
