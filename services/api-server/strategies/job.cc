#include "pinnace/v1/job.pb.h"
#include "services/api-server/strategies/strategy.h"
#include "services/api-server/write/deletion.h"

namespace pinnace::api_server {
namespace {

class JobKindStrategy final : public KindStrategy {
  // A deleted Job leaves its pods behind, unless the caller says otherwise.
  WritePlan PlanDelete(const WriteRequest& request, const Write::Delete& options) const override {
    if (request.warnings != nullptr && options.propagation == Propagation::kDefault) {
      request.warnings->emplace_back(
          "by default a deleted Job leaves its pods behind; set propagationPolicy=Background to "
          "delete them too, or propagationPolicy=Orphan to keep them without this warning");
    }
    return PlanDeletion(*request.current, options, {.default_propagation = Propagation::kOrphan},
                        request.now);
  }

  // A Job with no labels is about to take those of its template. The labels that the template has
  // by now belong to the writer. Those that the server will generate belong to nobody.
  void RecordManagedFields(const WriteRequest& request, const Message* old,
                           Message& object) const override {
    auto& job = static_cast<v1::Job&>(object);
    v1::ObjectMeta& metadata = *job.mutable_metadata();
    const bool takes_labels =
        metadata.labels().empty() && request.subresource == Subresource::kNone;
    if (takes_labels) *metadata.mutable_labels() = job.spec().template_().metadata().labels();
    KindStrategy::RecordManagedFields(request, old, object);
    if (takes_labels) metadata.clear_labels();
  }
};

}  // namespace

const KindStrategy& JobStrategy() {
  static const JobKindStrategy strategy;
  return strategy;
}

}  // namespace pinnace::api_server
