// Replays the answers of the real kube-scheduler in tests/data/scheduling/.

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <gtest/gtest.h>

#include "libs/base/files.h"
#include "libs/codec/object_json.h"
#include "libs/kinds/built_in.h"
#include "libs/text/json.h"
#include "services/scheduler/config/config_file.h"
#include "services/scheduler/preemption.h"
#include "services/scheduler/testing/plain_scheduler.h"
#include "tests/support/status_matchers.h"

namespace pinnace::scheduler {
namespace {

ObjectPtr ObjectOf(const Json& json) {
  const std::unique_ptr<Message> message =
      BuiltInCatalog().FindBySpelling(StringMember(json, "kind"))->NewMessage();
  EXPECT_THAT(FromJson(json, *message), test::IsOk());
  return Object::From(*message);
}

// Reasons and scores were not recorded for every node.
void ExpectAsRecorded(const NodeVerdict& verdict, const Json& recorded) {
  SCOPED_TRACE(verdict.node);
  EXPECT_EQ(verdict.rejected_by.empty(), recorded.at("feasible").as_bool());
  if (const Json* reasons = FindMember(recorded, "reasons")) {
    EXPECT_EQ(verdict.reasons, boost::json::value_to<std::vector<std::string>>(*reasons));
  }
  if (const Json* recorded_scores = FindMember(recorded, "scores")) {
    std::map<std::string, int> scores;
    for (const auto& entry : recorded_scores->as_object()) {
      const int score = entry.value().to_number<int>();
      if (score != 0) scores[std::string(entry.key())] = score;
    }
    EXPECT_EQ(verdict.scores, scores);
  }
}

ProfileConfig ProfileFor(const Json& recording) {
  const Json* file = FindMember(recording, "config");
  if (file == nullptr) return ProfileConfig::Default();
  const absl::StatusOr<Config> config = ReadConfig(WriteJson(*file), "config");
  EXPECT_THAT(config, test::IsOk());
  const absl::string_view name =
      StringMember(recording.at("storedPod").at("spec"), "schedulerName");
  const bool second = !name.empty() && name != config->profiles[0].scheduler_name;
  return config->profiles.at(second ? 1 : 0);
}

Json AsRecorded(const ClusterIndex& index, const std::optional<Preemption>& preemption) {
  if (!preemption) return nullptr;
  std::set<std::string> victims;
  for (const IndexedPod* pod : preemption->victims) victims.insert(pod->object->key().ToString());
  return boost::json::object{{"node", index.nodes().name(preemption->node)},
                             {"victims", boost::json::array(victims.begin(), victims.end())}};
}

void Replay(const Json& recording) {
  SCOPED_TRACE(StringMember(recording, "name"));
  ClusterIndex index;
  std::vector<ObjectPtr> objects;
  for (const Json& json : recording.at("objects").as_array()) objects.push_back(ObjectOf(json));
  // The objects are added backwards, so that pods come before their nodes and namespaces.
  for (auto each = objects.rbegin(); each != objects.rend(); ++each) index.Apply(nullptr, *each);
  const ObjectPtr pod = ObjectOf(recording.at("storedPod"));
  const Profile profile = MakeProfile(index, ProfileFor(recording));
  const Candidate candidate = CandidateOf(index, profile, *index.PutPod(pod));
  const Decision decision = Decide(index, profile, candidate);
  const std::vector<NodeVerdict> verdicts = VerdictsOf(index, decision);

  const Json& expected = recording.at("expected");
  ASSERT_EQ(verdicts.size(), expected.at("nodes").as_array().size());
  for (const Json& node : expected.at("nodes").as_array()) {
    const auto verdict = std::find_if(
        verdicts.begin(), verdicts.end(),
        [&](const NodeVerdict& each) { return each.node == StringMember(node, "name"); });
    ASSERT_NE(verdict, verdicts.end());
    ExpectAsRecorded(*verdict, node);
  }
  if (FindMember(expected, "message") != nullptr) {
    EXPECT_EQ(WhyUnschedulable(index, decision), StringMember(expected, "message"));
  }
  if (const Json* preemption = FindMember(expected, "preemption")) {
    const PreemptionSearch search = decision.fits()
                                        ? PreemptionSearch()
                                        : SearchPreemption(index, profile, candidate, decision);
    EXPECT_EQ(AsRecorded(index, search.found), *preemption);
  }
  if (FindMember(recording, "config") != nullptr) return;
  EXPECT_EQ(Describe(PlainCluster(objects).Judge(pod->As<v1::Pod>())), Describe(verdicts));
}

class RecordingsTest : public testing::TestWithParam<const char*> {};

TEST_P(RecordingsTest, MatchKubeScheduler) {
  const auto text = ReadFile(absl::StrCat("tests/data/scheduling/", GetParam(), ".jsonl"));
  ASSERT_THAT(text, test::IsOk());
  ASSERT_FALSE(text->empty());
  for (const absl::string_view line : absl::StrSplit(*text, '\n', absl::SkipEmpty())) {
    const absl::StatusOr<Json> recording = ParseJson(line);
    ASSERT_THAT(recording, test::IsOk());
    Replay(*recording);
  }
}

INSTANTIATE_TEST_SUITE_P(Topics, RecordingsTest,
                         testing::Values("node-affinity", "pod-affinity", "resources", "taints",
                                         "negative-namespaces", "spread", "profiles",
                                         "mixed-profiles", "images", "preemption", "random"));

}  // namespace
}  // namespace pinnace::scheduler
