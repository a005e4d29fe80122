#include "services/kubelet-agent/runtimes/cri/pod_setup/folder_ledger.h"

#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/views/claims.h"
#include "pinnace/v1/claim.pb.h"
#include "pinnace/v1/pod.pb.h"

namespace pinnace::kubelet_agent {
namespace {

using OwnerState = FolderLedger::OwnerState;

// Every object here has the uid "u".
ObjectPtr ClaimOn(const std::string& node, bool terminating = false) {
  v1::PersistentVolumeClaim claim;
  claim.mutable_metadata()->set_name("data");
  claim.mutable_metadata()->set_uid("u");
  if (!node.empty()) {
    (*claim.mutable_metadata()->mutable_annotations())[kClaimNodeAnnotation] = node;
  }
  if (terminating) claim.mutable_metadata()->mutable_deletion_timestamp()->set_seconds(1);
  return Object::From(claim);
}

ObjectPtr PodHere(bool terminating = false) {
  v1::Pod pod;
  pod.mutable_metadata()->set_name("web");
  pod.mutable_metadata()->set_uid("u");
  pod.mutable_spec()->set_node_name("here");
  if (terminating) pod.mutable_metadata()->mutable_deletion_timestamp()->set_seconds(1);
  return Object::From(pod);
}

// Shows a series of events to the ledger of the node "here".
class Story {
 public:
  // The cluster is read afresh, as at a first start or after a restore.
  Story& Listed(const std::vector<ObjectPtr>& objects) {
    ledger_.BeginWatch(/*afresh=*/true);
    WatchBatch batch{.revision = 7, .cluster = ClusterInfo{.id = "first"}};
    for (const ObjectPtr& object : objects) batch.events.push_back({.object = object});
    ledger_.Apply(batch);
    return *this;
  }
  Story& Deleted(const ObjectPtr& object) {
    ledger_.Apply({.events = {{WatchEvent::Type::kDeleted, object}}, .revision = 8});
    return *this;
  }
  Story& Restarted() {
    ledger_ = *FolderLedger::Decode("here", ledger_.Encode());
    return *this;
  }
  FolderLedger& ledger() { return ledger_; }

 private:
  FolderLedger ledger_ = *FolderLedger::Decode("here", "");
};

TEST(FolderLedgerTest, OnlyASeenDeletionCondemnsAFolder) {
  const ObjectPtr claim = ClaimOn("here");
  struct {
    std::string name;
    Story story;
    OwnerState want;
  } cases[] = {
      {"never heard of", Story().Listed({}), OwnerState::kOrphaned},
      {"bound here", Story().Listed({claim}), OwnerState::kPresent},
      {"deleted", Story().Listed({claim}).Deleted(claim), OwnerState::kDeleted},
      {"deleted before a restart", Story().Listed({claim}).Deleted(claim).Restarted().Listed({}),
       OwnerState::kDeleted},
      {"missing after a restore", Story().Listed({claim}).Listed({}), OwnerState::kOrphaned},
      {"missing after a restart", Story().Listed({claim}).Restarted().Listed({}),
       OwnerState::kOrphaned},
      {"back with the next restore", Story().Listed({claim}).Listed({}).Listed({claim}),
       OwnerState::kPresent},
      {"deleted, restored and lost",
       Story().Listed({claim}).Deleted(claim).Listed({claim}).Listed({}), OwnerState::kOrphaned},
      {"restored from before it was bound", Story().Listed({claim}).Listed({ClaimOn("")}),
       OwnerState::kOrphaned},
      {"bound elsewhere since, and deleted",
       Story().Listed({claim}).Listed({ClaimOn("there")}).Deleted(ClaimOn("there")),
       OwnerState::kDeleted},
      {"a terminating claim that is lost",
       Story().Listed({ClaimOn("here", /*terminating=*/true)}).Listed({}), OwnerState::kOrphaned},
      {"a pod that is lost", Story().Listed({PodHere()}).Listed({}), OwnerState::kOrphaned},
      {"a terminating pod", Story().Listed({PodHere(/*terminating=*/true)}), OwnerState::kPresent},
      {"a terminating pod that has gone",
       Story().Listed({PodHere(/*terminating=*/true)}).Listed({}), OwnerState::kDeleted},
  };
  for (auto& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_EQ(c.story.ledger().StateOf("u"), c.want);
  }
}

TEST(FolderLedgerTest, ARestartedAgentResumesItsWatch) {
  Story story;
  EXPECT_EQ(story.ledger().BeginWatch(/*afresh=*/false).after, std::nullopt);
  const WatchRequest request = story.Listed({}).Restarted().ledger().BeginWatch(/*afresh=*/false);
  EXPECT_EQ(request.after, 7);
  EXPECT_EQ(request.cluster_id, "first");
}

TEST(FolderLedgerTest, HalfAListingOrphansNothing) {
  Story story;
  story.Listed({ClaimOn("here")}).ledger().BeginWatch(/*afresh=*/true);
  story.ledger().Apply({.cluster = ClusterInfo{.id = "second"}});
  EXPECT_EQ(story.ledger().StateOf("u"), OwnerState::kPresent);
  EXPECT_EQ(story.Restarted().ledger().BeginWatch(/*afresh=*/false).after, std::nullopt);
}

TEST(FolderLedgerTest, AnOrphanKeepsItsNameForAsLongAsItHasAFolder) {
  Story story;
  FolderLedger& ledger = story.Listed({ClaimOn("here")}).Listed({}).ledger();
  ledger.Prune([](const std::string&) { return true; });
  EXPECT_EQ(ledger.Find("u")->name(), "data");
  ledger.Prune([](const std::string&) { return false; });
  EXPECT_EQ(ledger.Find("u"), nullptr);
}

TEST(FolderLedgerTest, AShortenedFileIsReadAfreshAndANewerOneIsRefused) {
  const std::string whole = Story().Listed({ClaimOn("here")}).ledger().Encode();
  for (size_t size = 0; size < whole.size(); ++size) {
    absl::StatusOr<FolderLedger> ledger = FolderLedger::Decode("here", whole.substr(0, size));
    ASSERT_TRUE(ledger.ok());
    EXPECT_NE(ledger->StateOf("u"), OwnerState::kDeleted);
    EXPECT_EQ(ledger->BeginWatch(/*afresh=*/false).after, std::nullopt);
  }
  storage::FolderLedger newer;
  newer.set_format_version(2);
  EXPECT_THAT(FolderLedger::Decode("here", newer.SerializeAsString()).status().ToString(),
              testing::HasSubstr("has format 2"));
}

}  // namespace
}  // namespace pinnace::kubelet_agent
