// A claim is a folder on one node, and every pod that uses it goes there. A pod waits for a claim
// that is missing or being deleted.

#include <memory>

#include <absl/strings/str_cat.h>

#include "services/scheduler/rules/rules.h"

namespace pinnace::scheduler {
namespace {

class VolumeBinding final : public Rule {
 public:
  explicit VolumeBinding(const ClusterIndex& index) : index_(index) {}

  absl::string_view name() const override { return "VolumeBinding"; }

  void Filter(const Candidate& candidate, Sieve& sieve) const override {
    for (const ObjectKey& key : candidate.pod.claims) {
      sieve.RetryOn(Signal::kClaims);
      const ObjectPtr& claim = index_.claims().Find(key);
      if (claim == nullptr || claim->terminating()) {
        const char* problem = claim == nullptr ? "not found" : "is being deleted";
        sieve.RefusePod(absl::StrCat("persistentvolumeclaim \"", key.name, "\" ", problem));
        return;
      }
      const auto home = index_.claims().NodeOf(*claim, index_.nodes());
      if (!home) continue;
      sieve.KeepOnly(index_.nodes().NodesNamed(*home),
                     "node(s) didn't match PersistentVolume's node affinity");
      // Until the claim's annotation names a node, the claim is tied to its pods' node only while
      // those pods exist.
      if (!claim->Annotation(kClaimNodeAnnotation)) sieve.RetryOn(Signal::kResourcesFreed);
    }
  }

 private:
  const ClusterIndex& index_;
};

}  // namespace

std::unique_ptr<Rule> MakeVolumeBinding(const ClusterIndex& index, const RuleOptions& /*options*/) {
  return std::make_unique<VolumeBinding>(index);
}

}  // namespace pinnace::scheduler
