// Two controller-managers with --leader-elect.

#include <map>
#include <memory>
#include <string>

#include <gmock/gmock.h>

#include "services/controller-manager/controller_manager.h"
#include "tests/scenarios/controllers/fixture.h"

namespace pinnace::test {
namespace {

using controller_manager::ControllerManager;

class ElectionScenario : public ControllerScenario {
 protected:
  ElectionScenario() {
    cluster_.Kill(kControllerManagerName);
    for (const char* name : {"first", "second"}) {
      cluster_.AddProcess({Identity::Role::kControllerManager, name},
                          [this, name](Environment env, Client& client) {
                            auto manager = std::make_shared<ControllerManager>(
                                env, client, ControllerManager::Options{.elect = true});
                            managers_[name] = manager;
                            return manager;
                          });
      cluster_.RunFor(absl::Seconds(5));
    }
  }

  bool Leads(const std::string& name) {
    const std::shared_ptr<ControllerManager> manager = managers_[name].lock();
    return manager && manager->ready();
  }

  std::map<std::string, std::weak_ptr<ControllerManager>> managers_;
};

TEST_F(ElectionScenario, OneLeadsUntilItDiesEvenAcrossAnOutage) {
  cluster_.Kill(kApiServerName);
  cluster_.RunFor(absl::Minutes(1));
  cluster_.Start(kApiServerName);
  cluster_.RunFor(absl::Minutes(1));
  EXPECT_TRUE(Leads("first"));
  EXPECT_FALSE(Leads("second"));

  cluster_.Kill("first");
  EXPECT_TRUE(cluster_.RunUntil([&] { return Leads("second"); }, absl::Seconds(4)));
  Create(MakeReplicaSet("web", 3));
  EXPECT_EQ(ReadyPods().size(), 3);
}

TEST_F(ElectionScenario, TheLateWritesOfADeposedLeaderAreRefused) {
  int created = 0;
  cluster_.Observe([&](const ObjectPtr& before, const ObjectPtr& after) {
    if (!before && &after->kind() == &kinds::kPod) ++created;
  });
  cluster_.SetFaults("first", {.write_delay = absl::Seconds(10)});
  Create(MakeReplicaSet("web", 3));
  cluster_.RunFor(absl::Seconds(20));
  cluster_.SetFaults("first", {});
  cluster_.RunFor(absl::Seconds(20));
  EXPECT_EQ(created, 3);
  EXPECT_FALSE(Leads("first"));
  EXPECT_TRUE(Leads("second"));
}

}  // namespace
}  // namespace pinnace::test
