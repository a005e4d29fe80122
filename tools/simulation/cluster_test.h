#pragma once

#include <cstdlib>
#include <string>
#include <vector>

#include <absl/strings/numbers.h>
#include <gtest/gtest.h>

#include "libs/kinds/custom/serve_definition.h"
#include "libs/kinds/manifests/manifest.h"
#include "libs/views/definitions.h"
#include "libs/views/pod_status.h"
#include "tools/simulation/virtual_cluster.h"

namespace pinnace {

// A GoogleTest fixture that gives each test a cluster of its own, on virtual time. Link to the
// target pinnace::gtest, and see examples/gtest.
//
//   TEST_F(ClusterTest, WebComesUp) {
//     ASSERT_TRUE(Apply(kWebYaml));
//     EXPECT_TRUE(Eventually([&] { return ReadyPods("app=web").size() == 3; }));
//   }
class ClusterTest : public testing::Test {
 protected:
  // $PINNACE_SEED, if set, replaces the options' seed.
  explicit ClusterTest(VirtualCluster::Options options = {})
      : seed_(ChooseSeed(options)), cluster_(options) {}

  VirtualCluster& cluster() { return cluster_; }

  // Creates or updates each object of a YAML or JSON text, and lets the cluster settle. A custom
  // object's definition must be in the cluster, or earlier in the text.
  testing::AssertionResult Apply(const std::string& text) {
    const Catalog catalog = ServedKinds();
    const absl::StatusOr<std::vector<Manifest>> manifests =
        ReadManifests(text, "manifest", {.catalog = &catalog});
    if (!manifests.ok()) return testing::AssertionFailure() << manifests.status().message();
    for (const Manifest& manifest : *manifests) {
      const WriteResult result =
          cluster_.Commit({.kind = manifest.kind,
                           .key = Object::From(*manifest.message)->key(),
                           .action = Write::Apply{WriteJson(manifest.json), /*force=*/true},
                           .field_manager = "test",
                           .version = manifest.version});
      if (!result.status.ok()) {
        return testing::AssertionFailure() << manifest.Locate() << ": " << result.status.message();
      }
    }
    cluster_.Settle();
    return testing::AssertionSuccess();
  }

  // Returns the pods that match the selector and are Ready and not terminating, in any namespace.
  std::vector<ObjectPtr> ReadyPods(absl::string_view selector = {}) const {
    std::vector<ObjectPtr> pods = cluster_.List(kinds::kPod, selector);
    std::erase_if(pods,
                  [](const ObjectPtr& pod) { return pod->terminating() || !IsPodReady(*pod); });
    return pods;
  }

  // Lets time pass until `holds` is true, and fails if `within` passes first.
  testing::AssertionResult Eventually(absl::FunctionRef<bool()> holds,
                                      absl::Duration within = absl::Minutes(1)) {
    if (cluster_.RunUntil(holds, within)) return testing::AssertionSuccess();
    return testing::AssertionFailure()
           << "not within " << within << ", with PINNACE_SEED=" << seed_;
  }

  // Lets `span` pass, and fails as soon as `holds` is false.
  testing::AssertionResult Always(absl::FunctionRef<bool()> holds, absl::Duration span) {
    const absl::Time start = cluster_.Now();
    if (!cluster_.RunUntil([&] { return !holds(); }, span)) return testing::AssertionSuccess();
    return testing::AssertionFailure()
           << "not after " << cluster_.Now() - start << ", with PINNACE_SEED=" << seed_;
  }

 private:
  Catalog ServedKinds() const {
    Catalog catalog = BuiltInCatalog();
    for (const ObjectPtr& definition : cluster_.List(kinds::kCustomResourceDefinition)) {
      if (KindEstablishedBy(ParseWithoutSchemas(definition->bytes())) == nullptr) continue;
      catalog.Put(ServeDefinition(definition));
    }
    return catalog;
  }

  // Replaces the options' seed with $PINNACE_SEED if that is set, and returns the seed.
  static uint64_t ChooseSeed(VirtualCluster::Options& options) {
    const char* text = std::getenv("PINNACE_SEED");
    EXPECT_TRUE(text == nullptr || absl::SimpleAtoi(text, &options.seed))
        << "PINNACE_SEED is not a number";
    return options.seed;
  }

  const uint64_t seed_;
  VirtualCluster cluster_;
};

}  // namespace pinnace
