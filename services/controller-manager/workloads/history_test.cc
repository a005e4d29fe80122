#include "services/controller-manager/workloads/history.h"

#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "pinnace/v1/daemon_set.pb.h"
#include "services/controller-manager/workloads/plan_fixture.h"

namespace pinnace::controller_manager {
namespace {

TEST(HistoryTest, FindsPromotesOrMakesTheLatestRevision) {
  const std::string hash = HashOf(TemplateWith("app:2"), 0);
  const struct {
    std::string name;
    std::vector<v1::ControllerRevision> own, others;
    std::string want_latest, want_steps;
    int want_collisions = 0;
  } cases[] = {
      {"the first", {}, {}, "", "create 1"},
      {"a later one", {RevisionWith("a", "app:1", 4)}, {}, "", "create 5"},
      {"the newest", {RevisionWith("a", "app:1", 1), RevisionWith("b", "app:2", 2)}, {}, "web-b"},
      {"a rollback",
       {RevisionWith("a", "app:1", 7), RevisionWith("b", "app:2", 2)},
       {},
       "web-b",
       "update 8"},
      {"a tie",
       {RevisionWith("a", "app:1", 1), RevisionWith("b", "app:2", 1)},
       {},
       "web-b",
       "update 2"},
      {"a deleted namesake's", {}, {RevisionWith(hash, "app:2", 3)}, "web-" + hash},
      {"a collision", {}, {RevisionWith(hash, "app:9", 3)}, "", "", 1},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    PlanFixture fixture(WorkloadWith<v1::DaemonSet>("app:2"));
    for (const auto& revision : c.own) fixture.AddOwned(revision);
    for (const auto& revision : c.others) fixture.Add(revision);
    ObjectPtr latest;
    const WorkloadPlan plan = fixture.Plan([&](const WorkloadView& view) {
      WorkloadPlan result;
      v1::DaemonSetStatus status;
      latest = RevisionHistory(view, kRevisionHashLabel)
                   .FindOrCreateLatest(TemplateWith("app:2"), status, result);
      return result;
    });
    EXPECT_EQ(latest ? latest->name() : "", c.want_latest);
    const auto number = [](const Write& write) {
      return absl::StrCat(BodyOf<v1::ControllerRevision>(write).revision());
    };
    EXPECT_EQ(StepsOf(plan, number), c.want_steps);
    EXPECT_EQ(StatusIn<v1::DaemonSet>(plan).collision_count(), c.want_collisions);
  }
}

TEST(HistoryTest, TruncatesTheOldestThatAreNotLive) {
  const struct {
    std::string name;
    RevisionHistory::RevisionIds live;
    int keep;
    std::string want;
  } cases[] = {
      {"within the limit", {"web-c"}, 2, ""},
      {"over it", {"web-c"}, 1, "delete web-a"},
      {"none kept", {"web-c"}, 0, "delete web-b, delete web-a"},
      {"live by its hash", {"web-c", "a"}, 0, "delete web-b"},
      {"no limit", {}, -1, ""},
  };
  for (const auto& c : cases) {
    PlanFixture fixture(WorkloadWith<v1::DaemonSet>("app:3"));
    fixture.AddOwned(RevisionWith("a", "app:1", 1));
    fixture.AddOwned(RevisionWith("b", "app:2", 2));
    fixture.AddOwned(RevisionWith("c", "app:3", 3));
    const WorkloadPlan plan = fixture.Plan([&](const WorkloadView& view) {
      WorkloadPlan result;
      RevisionHistory(view, kRevisionHashLabel).Truncate(c.live, c.keep, result);
      return result;
    });
    EXPECT_EQ(StepsOf(plan), c.want) << c.name;
  }
}

TEST(HistoryTest, ComparesQuantitiesByAmountOrBySpelling) {
  const auto with_memory = [](const char* amount) {
    v1::PodTemplateSpec pod_template = TemplateWith("app:1");
    v1::Container& container = *pod_template.mutable_spec()->mutable_containers(0);
    (*container.mutable_resources()->mutable_requests())["memory"].set_value(amount);
    return pod_template;
  };
  using Quantities = RevisionHistory::Quantities;
  PlanFixture fixture(WorkloadWith<v1::DaemonSet>("app:1"));
  const auto plan_for = [&](const char* amount, Quantities quantities) {
    return fixture.Plan([&](const WorkloadView& view) {
      WorkloadPlan result;
      v1::DaemonSetStatus status;
      RevisionHistory(view, kRevisionHashLabel, quantities)
          .FindOrCreateLatest(with_memory(amount), status, result);
      return result;
    });
  };
  fixture.Add(
      BodyOf<v1::ControllerRevision>(plan_for("1Gi", Quantities::kByAmount).actions.at(0).write));
  EXPECT_EQ(plan_for("1Gi", Quantities::kBySpelling).actions.size(), 0);
  EXPECT_EQ(plan_for("1073741824", Quantities::kByAmount).actions.size(), 0);
  EXPECT_EQ(plan_for("1073741824", Quantities::kBySpelling).actions.size(), 1);
}

TEST(HistoryTest, ANameIsCutToLeaveRoomForItsHash) {
  EXPECT_EQ(HashedName("web", "5d8f"), "web-5d8f");
  EXPECT_EQ(HashedName(std::string(247, 'a') + ".bbbbb", "5d8f"), std::string(247, 'a') + "-5d8f");
}

}  // namespace
}  // namespace pinnace::controller_manager
