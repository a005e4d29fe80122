// Group commit, storage failures, restarts and fencing.

#include "pinnace/v1/lease.pb.h"
#include "services/api-server/registry/registry_fixture.h"

namespace pinnace::api_server {
namespace {

using test::FromText;
using test::MakePod;
using DurabilityTest = RegistryFixture;
using Fault = MemoryJournal::Fault;

WriteBatch CreatePod(const std::string& name) {
  return {.writes = {Write::ToCreate(MakePod(name))}};
}

TEST_F(DurabilityTest, NothingShowsBeforeItIsDurable) {
  const auto watch = Watch({{{&kinds::kPod}}});
  const auto created = Send(CreatePod("a"));
  time_.RunUntilIdle();
  const auto refused = Send(CreatePod("a"));
  time_.RunUntilIdle();
  EXPECT_FALSE(created->has_value());
  EXPECT_FALSE(refused->has_value());
  EXPECT_EQ(ReasonOf(registry_->Get(kAdmin, kinds::kPod, {"default", "a"}).status()), "NotFound");
  EXPECT_TRUE(watch->Events().empty());

  time_.RunFor(absl::Milliseconds(10));
  EXPECT_EQ(ReasonOf(created->value()->at(0)), "ok");
  EXPECT_EQ(ReasonOf(refused->value()->at(0)), "AlreadyExists");
  EXPECT_EQ(refused->value()->at(0).revision, created->value()->at(0).revision);
  EXPECT_THAT(watch->Events(), testing::ElementsAre("+a"));
}

TEST_F(DurabilityTest, WritesThatArriveDuringACommitShareTheNext) {
  const int64_t before = journal_->commits();
  for (int i = 0; i < 20; ++i) {
    Send(CreatePod(absl::StrCat("p", i)));
    time_.RunUntilIdle();
  }
  time_.RunFor(absl::Milliseconds(10));
  EXPECT_EQ(disk_.objects(kinds::kPod).size(), 20);
  EXPECT_EQ(journal_->commits() - before, 2);
}

TEST_F(DurabilityTest, ABatchSeesItsOwnEarlierWrites) {
  const Write create = Write::ToCreate(MakePod("a"));
  const Write remove{&kinds::kPod, {"default", "a"}, Write::Delete{}};
  const Results results =
      CommitBatch({.writes = {create, create, remove, remove, create}, .return_objects = false});
  std::vector<std::string> reasons;
  for (const WriteResult& result : results.value()) reasons.push_back(ReasonOf(result));
  EXPECT_THAT(reasons, testing::ElementsAre("ok", "AlreadyExists", "ok", "NotFound", "ok"));
  EXPECT_EQ(results->back().object, nullptr);
}

TEST_F(DurabilityTest, AFullDiskRefusesWritesAndKeepsServingReads) {
  const ObjectPtr kept = Create(MakePod("kept"));
  const auto watch = Watch({{{&kinds::kPod}}});
  journal_->SetFault(Fault::kFull);
  const auto first = Send(CreatePod("a"));
  time_.RunUntilIdle();
  const auto resting_on_it = Send(CreatePod("a"));
  const auto staged = Send(CreatePod("b"));
  time_.RunFor(absl::Milliseconds(10));
  for (const auto& answer : {first, resting_on_it, staged}) {
    EXPECT_EQ(DetailsOf(answer->value().status()).http_code, 507);
    EXPECT_FALSE(IsOutcomeUnknown(answer->value().status()));
  }
  EXPECT_EQ(Stored(kept), kept);

  journal_->SetFault(Fault::kNone);
  EXPECT_EQ(Create(MakePod("b"))->revision(), kept->revision() + 1);
  EXPECT_THAT(watch->Events(), testing::ElementsAre("+kept", "+b"));
}

TEST_F(DurabilityTest, ANearlyFullDiskTakesADeletionFromAmongOtherWrites) {
  const ObjectPtr old = Create(MakePod("old"));
  journal_->SetFault(Fault::kNearlyFull);
  const std::vector<WriteResult> results =
      CommitBatch({.writes = {Write::ToCreate(MakePod("new")), Write::ToDelete(*old)}}).value();
  EXPECT_EQ(DetailsOf(results[0].status).http_code, 507);
  EXPECT_THAT(results[1].status, test::IsOk());
  EXPECT_EQ(disk_.objects(kinds::kPod).size(), 0);
}

TEST_F(DurabilityTest, AnUnknownOutcomeEndsWatchesAndReloads) {
  for (const Fault fault : {Fault::kLoseCommit, Fault::kOffline, Fault::kLoseReply}) {
    const auto watch = Watch({{{&kinds::kPod}}});
    journal_->SetFault(fault);
    EXPECT_TRUE(IsOutcomeUnknown(CommitBatch(CreatePod("a")).status()));
    EXPECT_TRUE(absl::IsUnavailable(watch->end));
    EXPECT_TRUE(absl::IsUnavailable(registry_->List(kAdmin, {{&kinds::kPod}}).status()));

    time_.RunFor(absl::Seconds(5));
    EXPECT_EQ(registry_->ready(), fault != Fault::kOffline);
    journal_->SetFault(Fault::kNone);
    AwaitReady();
    EXPECT_EQ(registry_->revision(), disk_.revision());
    EXPECT_EQ(registry_->Get(kAdmin, kinds::kPod, {"", "a"}).ok(), fault == Fault::kLoseReply);
  }
}

TEST_F(DurabilityTest, ARestartKeepsTheObjectsTheRevisionAndTheClusterId) {
  const ObjectPtr pod = Create(MakePod("a"));
  const Revision last = Must(Write::ToDelete(*Create(MakePod("b"))))->revision();
  const std::string id = registry_->cluster().id;
  const auto lost = Send(CreatePod("lost"));
  Restart();
  EXPECT_FALSE(lost->has_value());
  EXPECT_EQ(Stored(pod)->bytes(), pod->bytes());
  EXPECT_EQ(registry_->revision(), last);
  EXPECT_EQ(registry_->cluster().id, id);
}

TEST_F(DurabilityTest, OnlyTheLeasesPresentEpochMayWrite) {
  const auto create_at = [&](int epoch) {
    WriteBatch batch = CreatePod(absl::StrCat("p", epoch));
    batch.fence = {"scheduler", epoch};
    return ReasonOf(CommitBatch(batch).status());
  };
  EXPECT_EQ(create_at(0), "Fenced");
  const ObjectPtr lease = Create(FromText<v1::Lease>(
      R"(metadata { name: "scheduler" namespace: "kube-system" } spec { lease_transitions: 1 })"));
  EXPECT_EQ(create_at(1), "ok");
  Send({.writes = {ToPatch(lease, R"({"spec": {"leaseTransitions": 2}})")}});
  // A higher epoch fences even before it is durable.
  EXPECT_EQ(create_at(1), "Fenced");
  EXPECT_EQ(create_at(2), "ok");
  EXPECT_EQ(disk_.objects(kinds::kPod).size(), 2);
}

TEST_F(DurabilityTest, ARestoreWaitsForPendingWritesAndEndsEveryWatch) {
  const ObjectPtr kept = Create(test::MakePod("kept"));
  const Registry::Contents saved = registry_->Export(kAdmin).value();
  JournalState state{.revision = saved.revision};
  for (const ObjectPtr& object : saved.objects) {
    state.rows.push_back({object->kind().QualifiedPlural(), object->key(), object->bytes()});
  }
  const ObjectPtr later = Create(test::MakePod("later"));
  const auto watch = Watch({.selections = {{&kinds::kPod}}});
  const auto pending = Send({.writes = {Write::ToCreate(test::MakePod("pending"))}});

  absl::Status restored = absl::UnknownError("no answer");
  registry_->Restore(kAdmin, std::move(state),
                     [&](const absl::Status& status) { restored = status; });
  EXPECT_FALSE(registry_->ready());
  AwaitReady();
  EXPECT_THAT(restored, test::IsOk());
  EXPECT_TRUE(pending->has_value());
  EXPECT_TRUE(absl::IsUnavailable(watch->end));
  EXPECT_EQ(Stored(kept)->bytes(), kept->bytes());
  EXPECT_EQ(disk_.objects(kinds::kPod).size(), 1);
  for (const Revision after : {saved.revision, later->revision()}) {
    EXPECT_TRUE(absl::IsOutOfRange(Watch({.selections = {{&kinds::kPod}}, .after = after})->end));
  }
  EXPECT_TRUE(
      absl::IsPermissionDenied(registry_->Export({Identity::Role::kControllerManager}).status()));
}

TEST_F(DurabilityTest, ARestoreLetsNoDeposedLeaderWriteAgain) {
  v1::Lease lease;
  lease.mutable_metadata()->set_namespace_("kube-system");
  lease.mutable_metadata()->set_name("scheduler");
  lease.mutable_spec()->set_lease_transitions(1);
  const ObjectPtr saved = Create(lease);
  Must(ToPatch(saved, R"({"spec": {"leaseTransitions": 5}})"));

  JournalState state{.revision = saved->revision()};
  state.rows.push_back({saved->kind().QualifiedPlural(), saved->key(), saved->bytes()});
  registry_->Restore(kAdmin, std::move(state), [](const absl::Status&) {});
  AwaitReady();
  EXPECT_EQ(ReasonOf(CommitBatch({.fence = Fence{"scheduler", 1}}).status()), "Fenced");
}

}  // namespace
}  // namespace pinnace::api_server
