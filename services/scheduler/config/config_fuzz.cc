// Any configuration that is accepted must be one that the rules can run with.

#include <cstddef>
#include <cstdint>

#include "libs/contracts/numbered_node.h"
#include "services/scheduler/config/config_file.h"
#include "services/scheduler/decision.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace pinnace;  // NOLINT(google-build-using-namespace)
  const auto config = scheduler::ReadConfig({reinterpret_cast<const char*>(data), size}, "fuzz");
  if (!config.ok()) return 0;
  scheduler::ClusterIndex index;
  v1::Node node = NumberedNode(1);
  for (const char* resource : {"cpu", "memory", "pods"}) {
    (*node.mutable_status()->mutable_allocatable())[resource].set_value("1Gi");
  }
  index.Apply(nullptr, Object::From(node));
  v1::Pod pod;
  pod.mutable_spec()->add_containers();
  const scheduler::IndexedPod& indexed = *index.PutPod(Object::From(pod));
  for (const scheduler::ProfileConfig& each : config->profiles) {
    const scheduler::Profile profile = MakeProfile(index, each);
    Decide(index, profile, CandidateOf(index, profile, indexed));
  }
  return 0;
}
