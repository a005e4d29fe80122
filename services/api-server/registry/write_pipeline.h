#pragma once

#include <memory>
#include <vector>

#include <absl/functional/any_invocable.h>
#include <absl/status/statusor.h>

#include "libs/base/environment.h"
#include "libs/client/identity.h"
#include "libs/client/write.h"
#include "libs/object/kind_map.h"
#include "services/api-server/admission/plugins.h"
#include "services/api-server/registry/options.h"
#include "services/api-server/registry/steps.h"
#include "services/api-server/registry/write_progress.h"
#include "services/api-server/store/store.h"

namespace pinnace::api_server {

// Takes every write to the store: creates, updates, patches, applies, deletes and all subresources.
// Run() in write_pipeline.cc is the whole pipeline.
//
// Assumptions:
//  1. A write of a built-in kind passes through all steps in one task on the core's executor. So
//     nothing that a step has checked can change before the write is staged.
//  2. A write sees all earlier writes, even those that are not yet durable. Its result, even a
//     refusal, must therefore be held back until Store::WhenDurable() answers.
//  3. Only the end of the last step changes the cluster. A refused write and a dry run leave no
//     trace.
//  4. The pipeline knows no kind. What is particular to a kind comes from its KindVersion (rules
//     and subresources), its KindStrategy, and the admission plugins that handle it.
//  5. The write's key is complete: see CompleteKey().
//
// Steps:
//  1. Authorise the verb, subresource and key.
//  2. Build a Draft: check the request and its preconditions; decode, patch or apply; fill in the
//     metadata that the server owns; set defaults; record managedFields.
//  3. Mutate the draft: the admission plugins, then the kind's PrepareForCreate or
//     PrepareForUpdate.
//  4. Validate the draft: the kind's rules, then the admission plugins.
//  5. Settle: let the admission plugins charge the write, check the resulting plan, and stage it.
//
// A delete, a bind, an eviction and a heartbeat need no decoded object. For them, step 2 has the
// kind's strategy plan the write, and steps 3 and 4 find nothing to do.
//
// A user's write of a custom object or of a definition leaves the core for its validation, which
// runs the user's own rules. It may also wait for a conversion webhook: before step 2, to see the
// stored object in its own version, and in step 5, to store it in the storage version. After each
// wait, the write starts again if its object or its definition has changed, or if its generated
// name has been taken. Otherwise the plugins' Precheck() is repeated, and it goes on.
//
// A write that has several errors is refused for the first in this list:
//   1. The batch's fence is outdated, which fails the whole batch.
//   2. The caller lacks the right (step 1).
//   3. The kind lacks the subresource, the name is missing, or the body is far too large (step 2).
//   4. The object is missing, or `if_uid` or `if_revision` does not hold.
//   5. The body cannot be decoded, or the patch or apply fails.
//   6. The body names another object, uid or resourceVersion.
//   7. A plugin's Precheck() refuses, as for a missing namespace.
//   8. A plugin's Mutate() refuses, as for an unknown PriorityClass or a taken address (step 3).
//   9. The object is invalid (step 4).
//  10. A new object states a resourceVersion, or its name is taken.
//  11. A plugin's Validate() refuses, or its Settle() does, as for a disruption budget (step 5).
//  12. The object is too large.
//  13. The plan does more than the caller may do.
//  14. The disk is full.
class WritePipeline {
 public:
  // `catalog` follows the pending definitions. All the references must outlive the pipeline.
  WritePipeline(Environment env, Store& store, const Catalog& catalog, const WriteIndex& index,
                const RegistryOptions& options);

  // Must be called in each task, before Advance(). It reads the clock and the room on the disk.
  void BeginTask();

  // Takes a write as far as it can go. Returns true if it is over, and `result` is complete.
  // Otherwise, do what `progress` is waiting for, and call this again.
  [[nodiscard]] bool Advance(const Identity& caller, Write& write, WriteProgress& progress,
                             WriteResult& result);

  // Returns the work of a write that waits for its validation. It refers to the four arguments,
  // which must stay as they are until it has run.
  absl::AnyInvocable<absl::Status()> ValidationOf(const Identity& caller, const Write& write,
                                                  const WriteProgress& progress,
                                                  WriteResult& result);

  // Stages writes in the api-server's own name, and returns the first error among their results.
  absl::Status StageOwn(std::vector<Write> writes);

 private:
  enum class Outcome { kDone, kWaits };

  // Finds the write's object and the version of its kind.
  absl::Status Start(const Identity& caller, Write& write, WriteProgress& progress);
  // Whether what a waiting write rests on has changed.
  bool MustStartAgain(const Write& write, const WriteProgress& progress) const;
  WriteRequest RequestFor(const Identity& caller, const Write& write, const WriteProgress& progress,
                          WriteResult& result);
  const KindHooks& HooksOf(const Kind& kind);

  absl::StatusOr<Outcome> Run(const WriteRequest& request, WriteProgress& progress,
                              WriteResult& result);
  absl::Status Settle(const WriteRequest& request, const KindHooks& hooks, Draft& draft,
                      WriteResult& result);
  // Stages `plan` in the store, and returns the object as the caller is to see it.
  ObjectPtr CarryOut(const WriteRequest& request, const WritePlan& plan);

  Environment env_;
  Store& store_;
  const Catalog& catalog_;
  const AdmissionPlugins plugins_;
  KindMap<KindHooks> hooks_;  // Has an entry for each kind that has been written.
  // The arena of the next write. One that must wait takes it along.
  std::unique_ptr<WriteArena> arena_ = std::make_unique<WriteArena>();
  // What the clock and Store::CheckRoom() said in BeginTask().
  absl::Time now_;
  absl::Status room_;
};

}  // namespace pinnace::api_server
