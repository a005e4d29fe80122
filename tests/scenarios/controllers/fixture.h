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

// A cluster of three nodes on the fast timings. Its writes must succeed, and wait for it to settle.
class ControllerScenario : public testing::Test {
 protected:
  using Names = absl::btree_set<std::string>;

  void Expect(const WriteResult& result) {
    EXPECT_THAT(result.status, IsOk());
    cluster_.Settle();
  }
  void Create(const Message& object) { Expect(cluster_.Create(object)); }
  void Patch(const Kind& kind, const ObjectKey& key, const std::string& json) {
    Expect(cluster_.Patch(kind, key, json));
  }
  void Delete(const Kind& kind, const ObjectKey& key, Propagation how = Propagation::kDefault) {
    Expect(cluster_.Delete(kind, key, {.propagation = how}));
  }

  std::vector<ObjectPtr> Pods() const { return cluster_.List(kinds::kPod); }
  ObjectPtr Pod(const std::string& name) const { return cluster_.Find(kinds::kPod, Key(name)); }
  Names ReadyPods(absl::string_view selector = {}) const {
    Names names;
    for (const ObjectPtr& pod : cluster_.List(kinds::kPod, selector)) {
      if (!pod->terminating() && IsPodReady(*pod)) names.emplace(pod->name());
    }
    return names;
  }
  int Events(absl::string_view reason) const {
    return static_cast<int>(absl::c_count_if(cluster_.List(kinds::kEvent), [&](const auto& event) {
      return event->template As<v1::Event>().reason() == reason;
    }));
  }

  VirtualCluster cluster_{VirtualCluster::Options{}};
};

}  // namespace pinnace::test
