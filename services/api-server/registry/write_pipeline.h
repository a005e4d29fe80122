#pragma once

#include <vector>

#include <absl/status/statusor.h>
#include <google/protobuf/arena.h>

#include "libs/base/environment.h"
#include "libs/client/identity.h"
#include "libs/client/write.h"
#include "libs/object/kind_map.h"
#include "services/api-server/admission/plugins.h"
#include "services/api-server/registry/options.h"
#include "services/api-server/registry/steps.h"
#include "services/api-server/store/store.h"

namespace pinnace::api_server {

// Takes every write to the store: creates, updates, patches, applies, deletes and all subresources.
// Run() in write_pipeline.cc is the whole pipeline.
//
// Assumptions:
//  1. A write passes through all steps in one task on the core's executor, and never waits. So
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
  // `store`, `index` and the options' catalog must outlive the pipeline.
  WritePipeline(Environment env, Store& store, const WriteIndex& index,
                const RegistryOptions& options);

  // Runs the writes of `batch` in order, and returns a result for each. Each write succeeds or
  // fails alone. Only an outdated fence fails the whole batch.
  absl::StatusOr<std::vector<WriteResult>> Stage(const Identity& caller, WriteBatch batch);

  // Stages writes in the api-server's own name, and returns the first error among their results.
  absl::Status StageOwn(std::vector<Write> writes);

 private:
  // Makes the WriteRequest for one write, and runs it.
  absl::Status StageOne(const Identity& caller, Write& write, absl::Time now, WriteResult& result);
  absl::Status Run(const WriteRequest& request, const KindHooks& hooks, WriteResult& result);
  absl::Status Settle(const WriteRequest& request, const KindHooks& hooks, Draft& draft,
                      WriteResult& result);
  // Stages `plan` in the store, and returns the object as the caller is to see it.
  ObjectPtr CarryOut(const WriteRequest& request, const WritePlan& plan);

  Environment env_;
  Store& store_;
  const Catalog& catalog_;
  const AdmissionPlugins plugins_;
  KindMap<KindHooks> hooks_;  // Has an entry for each kind of the catalog.
  std::vector<char> arena_block_;
  google::protobuf::Arena arena_;
  absl::Status room_;  // What Store::CheckRoom() returned as the present batch began.
};

}  // namespace pinnace::api_server
