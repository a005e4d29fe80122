#include <string>

#include <absl/strings/str_format.h>

#include "libs/object/conditions.h"
#include "pinnace/v1/namespace.pb.h"
#include "tests/scenarios/controllers/fixture.h"

namespace pinnace::test {
namespace {

constexpr char kAddFinalizer[] = R"({"metadata":{"finalizers":["example.com/hold"]}})";
constexpr char kRemoveFinalizers[] = R"({"metadata":{"finalizers":null}})";

class CleanupTest : public ControllerScenario {
 protected:
  void SetOwners(const std::string& pod, const std::string& references) {
    Patch(kinds::kPod, Key(pod), R"({"metadata":{"ownerReferences":[)" + references + "]}}");
  }
  std::string ReferenceTo(const std::string& pod) const {
    return absl::StrFormat(
        R"({"apiVersion":"v1","kind":"Pod","name":"%s","uid":"%s","blockOwnerDeletion":true})", pod,
        Pod(pod)->uid());
  }
};

TEST_F(CleanupTest, BackgroundDeletionTakesThePods) {
  Create(MakeReplicaSet("web", 3));
  Delete(kinds::kReplicaSet, Key("web"));
  EXPECT_EQ(Pods().size(), 0);
}

TEST_F(CleanupTest, ForegroundDeletionWaitsForTheLastPod) {
  Create(MakeReplicaSet("web", 3));
  const ObjectKey slow = Pods().at(0)->key();
  Patch(kinds::kPod, slow, kAddFinalizer);
  Delete(kinds::kReplicaSet, Key("web"), Propagation::kForeground);
  EXPECT_EQ(Pods().size(), 1);
  EXPECT_NE(cluster_.Find(kinds::kReplicaSet, Key("web")), nullptr);
  Patch(kinds::kPod, slow, kRemoveFinalizers);
  EXPECT_EQ(cluster_.Find(kinds::kReplicaSet, Key("web")), nullptr);
}

TEST_F(CleanupTest, OrphanDeletionLeavesThePods) {
  Create(MakeReplicaSet("web", 3));
  Delete(kinds::kReplicaSet, Key("web"), Propagation::kOrphan);
  EXPECT_EQ(cluster_.Find(kinds::kReplicaSet, Key("web")), nullptr);
  EXPECT_EQ(ReadyPods().size(), 3);
  for (const ObjectPtr& pod : Pods()) EXPECT_TRUE(pod->owners().empty());
}

TEST_F(CleanupTest, ADependentGoesWithItsLastOwner) {
  for (const char* name : {"a", "b", "child"}) Create(MakePod(name));
  SetOwners("child", ReferenceTo("a") + "," + ReferenceTo("b"));
  Delete(kinds::kPod, Key("a"));
  ASSERT_NE(Pod("child"), nullptr);
  EXPECT_EQ(Pod("child")->owners().size(), 1);
  Delete(kinds::kPod, Key("b"));
  EXPECT_EQ(Pod("child"), nullptr);
}

TEST_F(CleanupTest, AnOwnerThatNeverWasCountsOnlyIfItsKindIsKnown) {
  Create(MakePod("known", {}, R"(metadata { owner_references {
      api_version: "v1" kind: "Pod" name: "x" uid: "1" } })"));
  Create(MakePod("unknown", {}, R"(metadata { owner_references {
      api_version: "example.com/v1" kind: "Widget" name: "x" uid: "1" } })"));
  EXPECT_EQ(ReadyPods(), Names{"unknown"});
}

TEST_F(CleanupTest, ACycleOfOwnersDoesNotBlockForegroundDeletion) {
  for (const char* name : {"a", "b", "c"}) Create(MakePod(name));
  SetOwners("a", ReferenceTo("b"));
  SetOwners("b", ReferenceTo("c"));
  SetOwners("c", ReferenceTo("a"));
  Delete(kinds::kPod, Key("a"), Propagation::kForeground);
  EXPECT_EQ(Pods().size(), 0);
}

TEST_F(CleanupTest, ANamespaceGoesAfterItsContents) {
  Create(FromText<v1::Namespace>(R"(metadata { name: "shop" })"));
  Create(MakeReplicaSet("web", 3, R"(metadata { namespace: "shop" })"));
  const ObjectKey slow = Pods().at(0)->key();
  Patch(kinds::kPod, slow, kAddFinalizer);
  Delete(kinds::kNamespace, {"", "shop"});
  const ObjectPtr waiting = cluster_.Find(kinds::kNamespace, {"", "shop"});
  ASSERT_NE(waiting, nullptr);
  EXPECT_TRUE(IsConditionTrue(waiting->As<v1::Namespace>().status().conditions(),
                              "NamespaceFinalizersRemaining"));
  Patch(kinds::kPod, slow, kRemoveFinalizers);
  EXPECT_EQ(cluster_.Find(kinds::kNamespace, {"", "shop"}), nullptr);
  EXPECT_EQ(cluster_.List(kinds::kReplicaSet).size(), 0);
  EXPECT_EQ(CountEvents("SuccessfulCreate"), 0);
}

TEST_F(CleanupTest, ANamespaceIsEmptiedThoughOnlyAnotherFinalizerHoldsIt) {
  Create(FromText<v1::Namespace>(R"(metadata { name: "shop" })"));
  auto ns = cluster_.Find(kinds::kNamespace, {"", "shop"})->As<v1::Namespace>();
  ns.mutable_spec()->set_finalizers(0, "example.com/hold");
  ExpectOkAndSettle(cluster_.Commit(Write::ToUpdate(ns, Subresource::kFinalize)));
  Create(MakeReplicaSet("web", 1, R"(metadata { namespace: "shop" })"));
  Delete(kinds::kNamespace, {"", "shop"});
  EXPECT_EQ(cluster_.List(kinds::kReplicaSet).size(), 0);
  EXPECT_NE(cluster_.Find(kinds::kNamespace, {"", "shop"}), nullptr);
}

TEST_F(CleanupTest, AnOwnerInAnotherNamespaceIsReported) {
  Create(MakePod("owner"));
  Create(MakePod("stray", {}, R"(metadata { namespace: "kube-public" })"));
  Patch(kinds::kPod, {kPublicNamespace, "stray"},
        R"({"metadata":{"ownerReferences":[)" + ReferenceTo("owner") + "]}}");
  EXPECT_EQ(ReadyPods(), Names{"owner"});
  EXPECT_EQ(CountEvents("OwnerRefInvalidNamespace"), 1);
}

TEST_F(CleanupTest, ADeletedNodeLosesItsLeaseAndThenItsPods) {
  Create(MakePod("bare", {}, R"(spec { node_name: "node-1" })"));
  cluster_.Kill("node-1");
  Delete(kinds::kNode, {"", "node-1"});
  EXPECT_EQ(cluster_.Find(kinds::kLease, {kNodeLeaseNamespace, "node-1"}), nullptr);
  EXPECT_NE(Pod("bare"), nullptr);
  cluster_.RunFor(absl::Seconds(4));
  EXPECT_EQ(Pod("bare"), nullptr);
}

TEST_F(CleanupTest, EventsExpireAfterAnHour) {
  Create(MakeReplicaSet("web", 2));
  cluster_.RunFor(absl::Minutes(59));
  EXPECT_EQ(CountEvents("SuccessfulCreate"), 2);
  cluster_.RunFor(absl::Minutes(7));
  EXPECT_EQ(CountEvents("SuccessfulCreate"), 0);
}

}  // namespace
}  // namespace pinnace::test
