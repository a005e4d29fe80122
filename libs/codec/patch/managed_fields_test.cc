#include "libs/codec/patch/managed_fields.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <boost/json.hpp>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/base/random.h"
#include "libs/catalog/kind_rules.h"
#include "libs/codec/object_json.h"
#include "libs/codec/patch/field_set.h"
#include "libs/codec/patch/merge_patch.h"
#include "libs/kinds/built_in.h"
#include "libs/object/encode.h"
#include "libs/object/errors.h"
#include "pinnace/v1/replication.pb.h"

namespace pinnace {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// Parses the members of a JSON object, written with single quotes for double ones.
Json Members(absl::string_view members) {
  return ParseJson(absl::StrCat("{", absl::StrReplaceAll(members, {{"'", "\""}}), "}")).value();
}

std::string Containers(absl::string_view items) {
  return absl::StrCat("'spec':{'template':{'spec':{'containers':[", items, "]}}}");
}

// Writes to one ReplicaSet, a second apart.
class ManagedFieldsTest : public ::testing::Test {
 protected:
  absl::Status Apply(const std::string& manager, absl::string_view members, bool force = false,
                     absl::string_view subresource = "") {
    Json configuration = Members(members);
    const bool scales = subresource == "scale";
    configuration.get_object()["apiVersion"] = scales ? "autoscaling/v1" : "apps/v1";
    configuration.get_object()["kind"] = scales ? "Scale" : "ReplicaSet";
    const absl::StatusOr<Json> merged = ServerSideApply(
        served_, Live(), configuration, Next(manager, subresource), {.force = force});
    if (merged.ok()) set_ = Decoded(*merged);
    return merged.status();
  }

  // Sends a merge patch. An empty `manager` makes it untracked, like the write of a component.
  void Patch(const std::string& manager, absl::string_view members,
             absl::string_view subresource = "") {
    v1::ReplicaSet next =
        Decoded(ApplyMergePatch(ToJson(set_.value_or(v1::ReplicaSet())), Members(members)).value());
    if (!manager.empty()) {
      RecordUpdate(served_, Live(), next, Next(manager, subresource));
    }
    set_ = std::move(next);
  }

  // Returns the managers whose entries hold `path`, in their stored order.
  std::vector<std::string> Owners(const std::string& path) const {
    std::vector<std::string> owners;
    for (const auto& entry : set_->metadata().managed_fields()) {
      const FieldSet fields = FieldSet::FromFieldsV1(entry.fields_v1().raw()).value();
      for (const std::string& owned : fields.Paths()) {
        if (owned == path) owners.push_back(entry.manager());
      }
    }
    return owners;
  }

  std::optional<v1::ReplicaSet> set_;

 private:
  const Message* Live() const { return set_ ? &*set_ : nullptr; }
  ManagedWrite Next(const std::string& manager, absl::string_view subresource) {
    ++seconds_;
    return {manager, subresource, absl::FromUnixSeconds(seconds_)};
  }
  static v1::ReplicaSet Decoded(const Json& json) {
    v1::ReplicaSet set;
    EXPECT_EQ(FromJson(json, set), absl::OkStatus());
    Normalize(set);
    BuiltInRulesOf(kinds::kReplicaSet).SetDefaults(set);
    return set;
  }

  const KindVersion& served_ = BuiltInCatalog().StorageVersionOf(kinds::kReplicaSet);
  int seconds_ = 1'000;
};

TEST_F(ManagedFieldsTest, ACreateOwnsWhatItSetsButNotItsName) {
  Patch("u", "'metadata':{'name':'web','labels':{'a':'1'}},'status':{'replicas':2}");
  EXPECT_THAT(set_->metadata().managed_fields(0).fields_v1().raw(),
              HasSubstr(R"({"f:metadata":{"f:labels":{".":{},"f:a":{}}},"f:spec":{"f:replicas")"));
  EXPECT_THAT(Owners(".status.replicas"), IsEmpty());
}

TEST_F(ManagedFieldsTest, AConflictIsRefusedUntilForced) {
  ASSERT_TRUE(Apply("a", "'spec':{'replicas':2}").ok());
  Patch("u", "'spec':{'replicas':3}", "scale");
  const absl::Status refusal = Apply("a", "'spec':{'replicas':2}");
  EXPECT_EQ(refusal.message(), R"(Apply failed with 1 conflict: conflict with "u" with )"
                               R"(subresource "scale" using apps/v1: .spec.replicas)");
  EXPECT_EQ(DetailsOf(refusal).causes.at(0).reason, "FieldManagerConflict");
  ASSERT_TRUE(Apply("h", "'spec':{'replicas':5}", /*force=*/true, "scale").ok());
  EXPECT_THAT(Owners(".spec.replicas"), ElementsAre("h"));
  EXPECT_EQ(set_->spec().replicas(), 5);
}

TEST_F(ManagedFieldsTest, AfterAScaleToZeroNobodyOwnsTheReplicas) {
  ASSERT_TRUE(Apply("a", "'metadata':{'labels':{'a':'1'}},'spec':{'replicas':2}").ok());
  for (const char* scale : {"'spec':{'replicas':0}", "'spec':{'replicas':3}"}) {
    Patch("u", scale, "scale");
    EXPECT_THAT(Owners(".spec.replicas"), IsEmpty()) << scale;
  }
  EXPECT_TRUE(Apply("a", "'spec':{'replicas':2}").ok());
}

TEST_F(ManagedFieldsTest, AFieldGoesWithItsLastOwnerAndLeavesWhatComponentsWrote) {
  const std::string label = "'metadata':{'labels':{'a':'1'}}";
  ASSERT_TRUE(Apply("a", label).ok());
  ASSERT_TRUE(Apply("b", label).ok());
  Patch("", "'metadata':{'labels':{'zone':'x'}}");
  ASSERT_TRUE(Apply("a", "").ok());
  EXPECT_THAT(Owners(".metadata.labels.a"), ElementsAre("b"));
  ASSERT_TRUE(Apply("b", "").ok());
  EXPECT_EQ(ToJson(set_->metadata()).at("labels"), Members("'zone':'x'"));
}

TEST_F(ManagedFieldsTest, ADroppedBranchTakesItsDefaultsAlong) {
  ASSERT_TRUE(Apply("a", Containers("{'name':'c','livenessProbe':{'grpc':{'port':1}}}")).ok());
  ASSERT_TRUE(Apply("a", Containers("{'name':'c','ports':[{'containerPort':80}]}")).ok());
  EXPECT_FALSE(set_->spec().template_().spec().containers(0).has_liveness_probe());
  EXPECT_THAT(
      Owners(R"(.spec.template.spec.containers[name="c"].ports[containerPort=80,protocol="TCP"])"),
      ElementsAre("a"));
}

TEST_F(ManagedFieldsTest, DroppingWhatWasNeverStoredIsNoConflict) {
  Patch("u", Containers("{'name':'c'}"));
  ASSERT_TRUE(Apply("a", Containers("{'name':'c','resources':{'limits':{}}}")).ok());
  EXPECT_EQ(Apply("a", Containers("{'name':'c'}")), absl::OkStatus());
}

TEST_F(ManagedFieldsTest, ClearedEntriesStayAwayUntilTheNextApply) {
  Patch("u", "'spec':{'replicas':2}");
  Patch("u", "'metadata':{'managedFields':[{}]}");
  Patch("u", "'spec':{'replicas':3}");
  EXPECT_EQ(set_->metadata().managed_fields_size(), 0);
  EXPECT_THAT(Apply("a", "'spec':{'replicas':4}").ToString(), HasSubstr("before-first-apply"));
}

TEST_F(ManagedFieldsTest, OldUpdatersAreFoldedTogether) {
  for (int i = 0; i < 15; ++i) {
    Patch(absl::StrCat("u", i), absl::StrCat("'metadata':{'labels':{'l", i, "':''}}"));
  }
  EXPECT_EQ(set_->metadata().managed_fields_size(), 10);
  EXPECT_THAT(Owners(".metadata.labels.l5"), ElementsAre("ancient-changes"));
  EXPECT_THAT(Owners(".metadata.labels.l6"), ElementsAre("u6"));
}

TEST_F(ManagedFieldsTest, KubectlTakesOverFromItsClientSideApply) {
  Patch("kubectl-client-side-apply",
        R"('spec':{'replicas':2},'metadata':{'annotations':{
           'kubectl.kubernetes.io/last-applied-configuration':
           '{\'apiVersion\':\'apps/v1\',\'spec\':{\'replicas\':2}}'}})");
  EXPECT_FALSE(Apply("other", "'spec':{'replicas':3}").ok());
  ASSERT_TRUE(Apply("kubectl", "'spec':{'replicas':3}").ok());
  EXPECT_THAT(set_->metadata().annotations().begin()->second, HasSubstr(R"("replicas":3)"));
}

TEST_F(ManagedFieldsTest, RefusesAConfigurationThatDoesNotFit) {
  const std::pair<std::string, int> cases[] = {
      {"'metadata':{'managedFields':[]}", 400},
      {"'spec':{'replica':1}", 500},
      {"'spec':{'replicas':'1'}", 500},
      {Containers("{'name':'a'},{'name':'a'}"), 500},
  };
  for (const auto& [members, code] : cases) {
    EXPECT_EQ(DetailsOf(Apply("a", members)).http_code, code) << members;
  }
}

TEST_F(ManagedFieldsTest, ApplyingTwiceIsTheSameAsOnce) {
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    std::vector<std::string> items;
    for (const char* name : {"a", "b", "c", "d"}) {
      if (random.Below(3) == 0) continue;
      const char* extra = random.Below(2) == 0 ? "" : ",'resources':{'limits':{'cpu':0.5}}";
      const auto image = random.Below(2);
      const auto position = static_cast<int>(random.Below(items.size() + 1));
      items.insert(items.begin() + position,
                   absl::StrCat("{'name':'", name, "','image':'", image, "'", extra, "}"));
    }
    const std::string manager = absl::StrCat("m", random.Below(3));
    const std::string members = Containers(absl::StrJoin(items, ","));
    ASSERT_TRUE(Apply(manager, members, /*force=*/true).ok());
    const Json once = ToJson(*set_);
    ASSERT_TRUE(Apply(manager, members, /*force=*/true).ok());
    ASSERT_EQ(ToJson(*set_), once) << members;
  }
}

}  // namespace
}  // namespace pinnace
