// Garbage collection and namespace deletion, with custom kinds.

#include <string>

#include "libs/object/conditions.h"
#include "pinnace/v1/namespace.pb.h"
#include "tests/scenarios/controllers/custom_fixture.h"

namespace pinnace::test {
namespace {

using CustomOwnerTest = CustomScenario;

TEST_F(CustomOwnerTest, CollectionRunsThroughCustomAndBuiltInKinds) {
  Define(widgets_);
  Define(fleets_);
  const ObjectPtr fleet = Add(MakeCustom(fleets_, "fleet"));
  const ObjectPtr widget = Add(MakeCustom(widgets_, "widget", OwnedBy(fleet)));
  const ObjectPtr set = Add(MakeReplicaSet("web", 2, OwnedBy(widget)));
  Add(MakeCustom(widgets_, "leaf", OwnedBy(set)));
  Restart(kControllerManagerName);
  EXPECT_EQ(Pods().size(), 2);
  EXPECT_EQ(cluster_.List(widgets_).size(), 2);
  Remove(fleet);
  EXPECT_EQ(Pods().size(), 0);
  EXPECT_EQ(cluster_.List(widgets_).size(), 0);
}

TEST_F(CustomOwnerTest, ForegroundDeletionWaitsForTheLastDependent) {
  Define(widgets_);
  const ObjectPtr top = Add(MakeCustom(widgets_, "top"));
  const ObjectPtr middle = Add(MakeCustom(widgets_, "middle", OwnedBy(top)));
  const ObjectPtr pod = Add(MakePod("slow", {}, OwnedBy(middle) + kHeld));
  Remove(top, Propagation::kForeground);
  EXPECT_EQ(cluster_.List(widgets_).size(), 2);
  EXPECT_TRUE(Current(pod)->terminating());
  Release(pod);
  EXPECT_EQ(cluster_.List(widgets_).size(), 0);
}

TEST_F(CustomOwnerTest, AnOrphanLosesNothingButItsOwner) {
  Define(widgets_, {{"v1"}, {"v2"}});
  const ObjectPtr owner = Add(MakeCustom(widgets_, "owner"));
  const ObjectPtr orphan = Add(MakeCustom(widgets_, "orphan", OwnedBy(owner) + R"(
      metadata { labels { key: "a" value: "b" } annotations { key: "c" value: "d" } }
      content: '{"spec":{"image":"db"}}' status: '{"ready":true}')"));
  Remove(owner, Propagation::kOrphan);
  EXPECT_EQ(Current(owner), nullptr);
  const ObjectPtr kept = Current(orphan);
  ASSERT_NE(kept, nullptr);
  EXPECT_TRUE(kept->owners().empty());
  EXPECT_EQ(kept->spec_bytes(), R"({"spec":{"image":"db"}})");
  EXPECT_EQ(kept->status_bytes(), R"({"ready":true})");
  EXPECT_EQ(kept->labels().Find("a"), "b");
  EXPECT_EQ(kept->Annotation("c"), "d");
  EXPECT_EQ(kept->generation(), 1);
}

TEST_F(CustomOwnerTest, AReferenceCountsOnceItsVersionIsServed) {
  Define(widgets_, {{"v1"}, {"v2"}, {"v3", /*served=*/false}});
  const ObjectPtr owner = Add(MakeCustom(widgets_, "owner"));
  for (const char* version : {"v1", "v2", "v3"}) Add(MakePod(version, {}, OwnedBy(owner, version)));
  EXPECT_EQ(ReadyPods().size(), 3);
  Remove(owner);
  EXPECT_EQ(ReadyPods(), Names{"v3"});
  SetVersions(widgets_, {{"v1"}, {"v2"}, {"v3"}});
  EXPECT_EQ(ReadyPods(), Names{});
}

TEST_F(CustomOwnerTest, AnOwnerThatNeverWasIsGoneOnceItsKindIsDefined) {
  const ObjectPtr ghost = Object::From(MakeCustom(widgets_, "ghost", "metadata { uid: '1' }"));
  Add(MakePod("early", {}, OwnedBy(ghost)));
  Define(fleets_);
  EXPECT_EQ(ReadyPods(), Names{"early"});
  Define(widgets_);
  EXPECT_EQ(ReadyPods(), Names{});
}

TEST_F(CustomOwnerTest, ACustomKindIsNotItsBuiltInNamesake) {
  const Kind& custom_pods = CustomKindNamed("Pod");
  Define(custom_pods);
  const ObjectPtr owner = Add(MakeCustom(custom_pods, "same"));
  const ObjectPtr namesake = Add(MakePod("same"));
  Add(MakePod("child", {}, OwnedBy(owner)));
  Remove(namesake);
  EXPECT_EQ(ReadyPods(), Names{"child"});
  Remove(owner);
  EXPECT_EQ(ReadyPods(), Names{});
}

TEST_F(CustomOwnerTest, ADefinitionMayOwnAndBeOwned) {
  const ObjectPtr owner = Define(fleets_);
  CustomResourceDefinition dependent = MakeDefinition(widgets_);
  MergeText(OwnedBy(owner), dependent);
  Add(MakePod("of-definition", {}, OwnedBy(Add(dependent))));
  Add(MakePod("of-widget", {}, OwnedBy(Add(MakeCustom(widgets_, "widget")))));
  EXPECT_EQ(ReadyPods().size(), 2);
  Remove(owner);
  EXPECT_EQ(cluster_.List(kinds::kCustomResourceDefinition).size(), 0);
  EXPECT_EQ(ReadyPods(), Names{});
}

TEST_F(CustomOwnerTest, ADefinitionThatLosesAnOwnerKeepsItsSchema) {
  Define(fleets_);
  const ObjectPtr owner = Add(MakeCustom(fleets_, "fleet"));
  CustomResourceDefinition dependent = MakeDefinition(widgets_);
  MergeText(OwnedBy(owner), dependent);
  const ObjectPtr definition = Add(dependent);
  Remove(owner, Propagation::kOrphan);
  EXPECT_TRUE(Current(definition)->owners().empty());
  EXPECT_EQ(Current(definition)->spec_bytes(), definition->spec_bytes());
}

// The Widget "owner" owns the pod "child".
class DeletedDefinitionTest : public CustomScenario {
 protected:
  void SetUp() override {
    Define(widgets_);
    owner_ = Add(MakeCustom(widgets_, "owner"));
    Add(MakePod("child", {}, OwnedBy(owner_)));
  }
  void HoldOwner() {
    Patch(widgets_, owner_->key(), R"({"metadata":{"finalizers":["example.com/hold"]}})");
  }

  ObjectPtr owner_;
};

TEST_F(DeletedDefinitionTest, TakesTheDependentsOfItsObjects) {
  Undefine(widgets_);
  EXPECT_EQ(ReadyPods(), Names{});
}

TEST_F(DeletedDefinitionTest, DoesSoIfTheCollectorHearsOfItLate) {
  cluster_.SetFaults(kControllerManagerName, {.cut = true});
  Undefine(widgets_);
  cluster_.RunFor(absl::Minutes(1));
  EXPECT_EQ(ReadyPods(), Names{"child"});
  cluster_.SetFaults(kControllerManagerName, {});
  cluster_.RunFor(absl::Seconds(10));
  EXPECT_EQ(ReadyPods(), Names{});
}

TEST_F(DeletedDefinitionTest, DoesSoIfTheCollectorLearnsOfItFromARelist) {
  cluster_.SetFaults(kControllerManagerName, {.cut = true});
  Add(MakePod("unseen", {}, OwnedBy(owner_)));
  Undefine(widgets_);
  Restart(kApiServerName);
  cluster_.SetFaults(kControllerManagerName, {});
  cluster_.RunFor(absl::Seconds(10));
  EXPECT_EQ(ReadyPods(), Names{});
}

TEST_F(DeletedDefinitionTest, LeavesAnUnknownOwnerToACollectorThatStartsLater) {
  cluster_.Kill(kControllerManagerName);
  Undefine(widgets_);
  Restart(kControllerManagerName);
  EXPECT_EQ(ReadyPods(), Names{"child"});
  Define(widgets_);
  EXPECT_EQ(ReadyPods(), Names{});
}

TEST_F(DeletedDefinitionTest, ALeftOverOwnerKeepsItsDependents) {
  HoldOwner();
  UndefineByForce(widgets_);
  Restart(kControllerManagerName);
  Define(widgets_);
  EXPECT_EQ(ReadyPods(), Names{"child"});
  Release(owner_);
  EXPECT_EQ(ReadyPods(), Names{});
}

TEST_F(DeletedDefinitionTest, ALeftOverDependentBlocksNoOwner) {
  const ObjectPtr waiting = Add(MakePod("waiting"));
  Add(MakeCustom(widgets_, "blocker", OwnedBy(waiting) + kHeld));
  Remove(waiting, Propagation::kForeground);
  EXPECT_NE(Current(waiting), nullptr);
  UndefineByForce(widgets_);
  EXPECT_EQ(Current(waiting), nullptr);
}

// The namespace "shop" is being deleted, and had the Widgets "plain" and "held".
class CustomContentTest : public CustomScenario {
 protected:
  void SetUp() override {
    const std::string in_shop = R"(metadata { namespace: "shop" } )";
    Define(widgets_);
    shop_ = Add(FromText<v1::Namespace>(R"(metadata { name: "shop" })"));
    Add(MakeCustom(widgets_, "elsewhere"));
    Add(MakeCustom(widgets_, "plain", in_shop));
    held_ = Add(MakeCustom(widgets_, "held", in_shop + kHeld));
    Remove(shop_);
  }

  ObjectPtr shop_;
  ObjectPtr held_;
};

TEST_F(CustomContentTest, ANamespaceWaitsForItsCustomObjects) {
  ASSERT_NE(Current(shop_), nullptr);
  const v1::NamespaceStatus status = Current(shop_)->As<v1::Namespace>().status();
  const auto* remaining = FindCondition(status.conditions(), "NamespaceContentRemaining");
  ASSERT_NE(remaining, nullptr);
  EXPECT_EQ(remaining->message(),
            "Some resources are remaining: widgets.example.com has 1 resource instances");
  Release(held_);
  EXPECT_EQ(Current(shop_), nullptr);
  EXPECT_EQ(cluster_.List(widgets_).size(), 1);
}

TEST_F(CustomContentTest, ButNotForLeftOvers) {
  UndefineByForce(widgets_);
  EXPECT_EQ(Current(shop_), nullptr);
  EXPECT_NE(Current(held_), nullptr);
}

}  // namespace
}  // namespace pinnace::test
