#include "libs/object/times.h"
#include "pinnace/v1/namespace.pb.h"
#include "services/api-server/strategies/strategy.h"
#include "services/api-server/write/deletion.h"

namespace pinnace::api_server {
namespace {

// Deleting a namespace only makes it Terminating. It is removed once the namespace controller has
// emptied it and taken its finalizer out of spec.finalizers.
class NamespaceKindStrategy final : public KindStrategy {
  WritePlan PlanDelete(const WriteRequest& request, const Write::Delete& options) const override {
    const Object& current = *request.current;
    auto ns = current.As<v1::Namespace>();
    if (current.terminating()) {
      if (HasOtherFinalizers(ns)) return {.bytes = current.bytes()};
      return KindStrategy::PlanDelete(request, options);
    }
    *ns.mutable_metadata()->mutable_deletion_timestamp() = ToTimestamp(request.now);
    SetPropagationFinalizer(*ns.mutable_metadata(), options.propagation);
    ns.mutable_status()->set_phase("Terminating");
    return {.bytes = Encode(ns)};
  }

  bool HasOtherFinalizers(const Message& object) const override {
    return !static_cast<const v1::Namespace&>(object).spec().finalizers().empty();
  }
};

}  // namespace

const KindStrategy& NamespaceStrategy() {
  static const NamespaceKindStrategy strategy;
  return strategy;
}

}  // namespace pinnace::api_server
