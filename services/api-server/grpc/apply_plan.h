#pragma once

#include <cstddef>
#include <vector>

#include <absl/status/statusor.h>

#include "libs/catalog/catalog.h"
#include "libs/client/identity.h"
#include "libs/client/write.h"
#include "libs/kinds/manifests/manifest.h"
#include "pinnace/twin/cluster.pb.h"

// What a call to Apply is to write. It is read in two steps, each of which can take long:
//
//   manifests = ReadAppliedManifests(request, catalog, caller);  // Parses the text.
//   plan = PlanApply(request, *manifests, catalog, caller);      // May compile CEL rules.
namespace pinnace::api_server {

// The objects in the order of their writes: the CustomResourceDefinitions, and then the others,
// each as in the manifest. All three vectors have an entry for each object.
struct ApplyPlan {
  std::vector<Manifest> manifests;
  std::vector<Write> writes;
  std::vector<size_t> places;  // The object's index in the manifest, and so in the reply.
};

// Leaves the custom objects undecoded. Refuses a definition from anyone but an administrator.
absl::StatusOr<std::vector<Manifest>> ReadAppliedManifests(const twin::ApplyRequest& request,
                                                           const Catalog& catalog,
                                                           const Identity& caller);

bool IsDefinitionManifest(const Manifest& manifest);

// Decodes the custom objects, by the definitions among `manifests` or else by `catalog`.
absl::StatusOr<ApplyPlan> PlanApply(const twin::ApplyRequest& request,
                                    std::vector<Manifest> manifests, const Catalog& catalog,
                                    const Identity& caller);

// Returns the dry run of `plan`. An object that awaits its definition has a probe in its place: see
// libs/apply/rehearsal.h.
WriteBatch DryRunOfPlan(const ApplyPlan& plan);

// Whether the registry could not judge the object at `index`, so that RehearseObject() must.
// `result` is what it answered in the dry run.
bool NeedsRehearsal(const ApplyPlan& plan, size_t index, const WriteResult& result);

// Runs the rules of a custom object's kind, and returns the result that its write would have.
// `stored` is the object that it would replace, or null.
WriteResult RehearseObject(const ApplyPlan& plan, size_t index, ObjectPtr stored);

}  // namespace pinnace::api_server
