// Finalizers, grace periods, eviction and namespaces.

#include <absl/strings/str_join.h>

#include "libs/object/conditions.h"
#include "libs/object/times.h"
#include "pinnace/v1/disruption_budget.pb.h"
#include "pinnace/v1/namespace.pb.h"
#include "services/api-server/registry/registry_fixture.h"

namespace pinnace::api_server {
namespace {

using absl::StatusCode;
using test::FailsWith;
using test::FromText;
using test::MakeNode;
using test::MakePod;
using test::MakeReplicaSet;
using test::MakeReplicationController;
using testing::ElementsAre;
using Effect = WriteResult::Effect;

constexpr char kOnNode[] = R"(spec { node_name: "n" })";
constexpr char kNoFinalizers[] = R"({"metadata": {"finalizers": null}})";

class DeletionTest : public RegistryFixture {
 protected:
  // Deletes the object, and returns what is left of it: "gone", or its grace and finalizers.
  std::string Delete(const ObjectPtr& object, Write::Delete options = {}) {
    Must(Write::ToDelete(*object, options));
    const ObjectPtr left = Stored(object);
    if (!left) return "gone";
    const auto metadata = Object::Parsed<v1::ObjectMeta>(left->metadata_bytes());
    deadline_ = FromTimestamp(metadata.deletion_timestamp()) - VirtualTime::kStart;
    return absl::StrCat(metadata.deletion_grace_period_seconds(), "s [",
                        absl::StrJoin(metadata.finalizers(), " "), "]");
  }

  // The deletionTimestamp that Delete() last saw, as the time since VirtualTime::kStart.
  absl::Duration deadline_;
};

TEST_F(DeletionTest, OnlyAPodThatANodeRunsGetsAGrace) {
  EXPECT_EQ(Delete(Create(MakePod("unbound")), {.grace_seconds = 10}), "gone");
  EXPECT_EQ(Delete(Create(MakePod("bound", {}, kOnNode))), "30s []");
  EXPECT_EQ(Delete(Create(MakePod("longer", {}, kOnNode)), {.grace_seconds = 60}), "60s []");
  EXPECT_EQ(Delete(Create(MakePod("negative", {}, kOnNode)), {.grace_seconds = -5}), "1s []");
  EXPECT_EQ(Delete(Create(MakePod("forced", {}, kOnNode)), {.grace_seconds = 0}), "gone");
  EXPECT_EQ(Delete(Create(MakeNode("n")), {.grace_seconds = 10}), "gone");

  const ObjectPtr ended = Create(MakePod("ended", {}, kOnNode));
  Must(Write::ToSetStatus(*ended, FromText<v1::PodStatus>(R"(phase: "Failed")")));
  EXPECT_EQ(Delete(ended), "gone");
}

TEST_F(DeletionTest, AGraceCanOnlyBeShortened) {
  const ObjectPtr pod = Create(MakePod("a", {}, kOnNode));
  EXPECT_EQ(Delete(pod), "30s []");
  time_.RunFor(absl::Seconds(10));
  EXPECT_EQ(Commit(Write::ToDelete(*pod)).effect, Effect::kNone);
  EXPECT_EQ(Delete(pod, {.grace_seconds = 60}), "30s []");
  EXPECT_EQ(Delete(pod, {.grace_seconds = 20}), "20s []");
  EXPECT_EQ(deadline_, absl::Seconds(20));
  EXPECT_EQ(Delete(pod, {.grace_seconds = 5}), "1s []");
  EXPECT_EQ(deadline_, absl::Seconds(10));
  EXPECT_EQ(Stored(pod)->generation(), 2);
  EXPECT_EQ(Delete(pod, {.grace_seconds = 0}), "gone");
}

TEST_F(DeletionTest, PropagationChoosesTheFinalizer) {
  const ObjectPtr set = Create(MakeReplicaSet("a", 1));
  EXPECT_EQ(Delete(set, {.propagation = Propagation::kOrphan}), "0s [orphan]");
  EXPECT_EQ(Delete(set, {.propagation = Propagation::kForeground}), "0s [foregroundDeletion]");
  EXPECT_EQ(Delete(set), "0s [foregroundDeletion]");
  EXPECT_EQ(Stored(set)->generation(), 2);
  EXPECT_EQ(Delete(set, {.propagation = Propagation::kBackground}), "gone");
  EXPECT_EQ(Delete(Create(MakeReplicaSet("b", 1))), "gone");
  EXPECT_EQ(Delete(Create(MakeReplicationController("c", 1))), "0s [orphan]");
}

TEST_F(DeletionTest, AnObjectGoesWithItsLastFinalizer) {
  const v1::Node held = MakeNode("a", {}, R"(metadata { finalizers: "a.io/hold" })");
  const ObjectPtr node = Create(held);
  const auto watch = Watch({{{&kinds::kNode}}});
  EXPECT_EQ(Delete(node), "0s [a.io/hold]");
  EXPECT_TRUE(Must(Write::ToUpdate(held))->terminating());
  EXPECT_THAT(Commit(ToPatch(node, R"({"metadata": {"finalizers": ["a.io/more"]}})")).status,
              FailsWith(StatusCode::kInvalidArgument, "metadata.finalizers"));
  EXPECT_THAT(Commit(Write::ToCreate(held)).status,
              FailsWith(StatusCode::kAlreadyExists, "object is being deleted"));

  EXPECT_EQ(Commit(ToPatch(node, kNoFinalizers)).effect, Effect::kRemoved);
  EXPECT_THAT(watch->Events(), ElementsAre("+a", "~a", "-a"));
}

TEST_F(DeletionTest, APodOutlivesItsFinalizersWhileItsGraceRuns) {
  const ObjectPtr pod =
      Create(MakePod("a", {}, R"(metadata { finalizers: "a.io/hold" } spec { node_name: "n" })"));
  EXPECT_EQ(Delete(pod), "30s [a.io/hold]");
  EXPECT_EQ(Commit(ToPatch(pod, kNoFinalizers)).effect, Effect::kUpdated);
  EXPECT_EQ(Delete(pod, {.grace_seconds = 0}), "gone");
}

TEST_F(DeletionTest, EvictionMarksThePodAndDeletesIt) {
  const auto pod = Must(To(Create(MakePod("a", {}, kOnNode)), Write::Evict{{.grace_seconds = 7}}))
                       ->As<v1::Pod>();
  EXPECT_EQ(pod.metadata().deletion_grace_period_seconds(), 7);
  EXPECT_TRUE(IsConditionTrue(pod.status().conditions(), "DisruptionTarget"));
  EXPECT_EQ(Commit(To(Create(MakePod("unbound")), Write::Evict{})).effect, Effect::kRemoved);
  const Write::Evict orphaning{{.propagation = Propagation::kOrphan}};
  EXPECT_TRUE(Must(To(Create(MakePod("owner")), orphaning))->HasFinalizer("orphan"));
}

TEST_F(DeletionTest, OnlyABudgetThatIsOutOfDateSaysWhenToAskAgain) {
  const ObjectPtr pod = Create(MakePod("a", {}, kOnNode));
  Must(ToPatch(pod, R"({"status": {"phase": "Running"}})", Subresource::kStatus));
  const ObjectPtr budget =
      Create(FromText<v1::PodDisruptionBudget>("metadata { name: 'all' } spec { selector {} }"));
  EXPECT_EQ(DetailsOf(Commit(To(pod, Write::Evict{})).status).retry_after_seconds, 10);

  Must(ToPatch(budget, R"({"status": {"observedGeneration": 1}})", Subresource::kStatus));
  const ErrorDetails refusal = DetailsOf(Commit(To(pod, Write::Evict{})).status);
  EXPECT_EQ(refusal.http_code, 429);
  EXPECT_EQ(refusal.retry_after_seconds, 0);
}

TEST_F(DeletionTest, ANamespaceTerminatesUntilItIsFinalized) {
  const ObjectPtr ns = Create(FromText<v1::Namespace>(R"(metadata { name: "team" })"));
  Must(Write::ToDelete(*ns));
  auto terminating = Must(Write::ToDelete(*ns))->As<v1::Namespace>();
  EXPECT_EQ(terminating.status().phase(), "Terminating");
  const WriteResult late =
      Commit(Write::ToCreate(MakePod("a", {}, R"(metadata { namespace: "team" })")));
  EXPECT_EQ(ReasonOf(late), "Forbidden");
  EXPECT_EQ(DetailsOf(late.status).causes.at(0).reason, "NamespaceTerminating");

  terminating.mutable_spec()->clear_finalizers();
  EXPECT_EQ(Commit(Write::ToUpdate(terminating)).effect, Effect::kNone);
  EXPECT_EQ(Commit(Write::ToUpdate(terminating, Subresource::kFinalize)).effect, Effect::kRemoved);
  EXPECT_EQ(Stored(ns), nullptr);
}

TEST_F(DeletionTest, TheBuiltInNamespacesStayOrComeBack) {
  for (const char* name : {"default", "kube-system", "kube-public"}) {
    EXPECT_EQ(ReasonOf(Commit({&kinds::kNamespace, {"", name}, Write::Delete{}})), "Forbidden");
  }
  const ObjectPtr leases = Must({&kinds::kNamespace, {"", "kube-node-lease"}, Write::Delete{}});
  Must(ToPatch(leases, R"({"spec": {"finalizers": null}})", Subresource::kFinalize));
  time_.RunFor(absl::Milliseconds(100));
  const ObjectPtr remade = Stored(leases);
  ASSERT_NE(remade, nullptr);
  EXPECT_NE(remade->uid(), leases->uid());
}

}  // namespace
}  // namespace pinnace::api_server
