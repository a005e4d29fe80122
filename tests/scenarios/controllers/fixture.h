#pragma once

#include <string>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/container/btree_set.h>
#include <gtest/gtest.h>

#include "libs/object/well_known.h"
#include "libs/views/pod_status.h"
#include "pinnace/v1/event.pb.h"
#include "tests/support/builders.h"
#include "tests/support/status_matchers.h"
#include "tools/simulation/virtual_cluster.h"

namespace pinnace::test {

inline ObjectKey Key(const std::string& name) { return {kDefaultNamespace, name}; }

// A cluster of three nodes on the fast timings. Each write that a test makes through this class
// must succeed, and returns once the cluster has settled.
class ControllerScenario : public testing::Test {
 protected:
  using Names = absl::btree_set<std::string>;

  void ExpectOkAndSettle(const WriteResult& result) {
    EXPECT_THAT(result.status, IsOk());
    cluster_.Settle();
  }
  void Create(const Message& object) { ExpectOkAndSettle(cluster_.Create(object)); }
  void Patch(const Kind& kind, const ObjectKey& key, const std::string& json) {
    ExpectOkAndSettle(cluster_.Patch(kind, key, json));
  }
  void Delete(const Kind& kind, const ObjectKey& key,
              Propagation propagation = Propagation::kDefault) {
    ExpectOkAndSettle(cluster_.Delete(kind, key, {.propagation = propagation}));
  }

  std::vector<ObjectPtr> Pods() const { return cluster_.List(kinds::kPod); }
  ObjectPtr Pod(const std::string& name) const { return cluster_.Find(kinds::kPod, Key(name)); }
  // Returns the pods that match `selector`, are Ready, and are not being deleted.
  Names ReadyPods(absl::string_view selector = {}) const {
    Names names;
    for (const ObjectPtr& pod : cluster_.List(kinds::kPod, selector)) {
      if (!pod->terminating() && IsPodReady(*pod)) names.emplace(pod->name());
    }
    return names;
  }
  int CountEvents(absl::string_view reason) const {
    int count = 0;
    for (const ObjectPtr& event : cluster_.List(kinds::kEvent)) {
      if (event->As<v1::Event>().reason() == reason) ++count;
    }
    return count;
  }

  VirtualCluster cluster_{VirtualCluster::Options{}};
};

}  // namespace pinnace::test
