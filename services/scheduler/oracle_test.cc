// Checks that the indexed scheduler agrees with the plain scheduler while objects come, change and
// go.

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

#include "services/scheduler/decision.h"
#include "services/scheduler/explain/explain.h"
#include "services/scheduler/testing/plain_scheduler.h"
#include "services/scheduler/testing/random_objects.h"
#include "tests/support/builders.h"

namespace pinnace::scheduler {
namespace {

class History {
 public:
  History(uint64_t seed, int nodes) : random_(seed, nodes) {
    for (int i = 0; i < nodes; ++i) Put(Object::From(random_.Node(random_.NodeName())));
    for (int i = 0; i < kProbes; ++i) NewProbe(i);
  }

  // Makes one random change. Each case label has a chance of 1 in 12, and AddPod() has the rest.
  void ChangeSomething() {
    switch (random_.Below(12)) {
      case 0:
      case 1:
        Put(Object::From(random_.Node(random_.NodeName())));
        break;
      case 2:
        Put(random_.Namespace());
        break;
      case 3:
        Put(random_.Owner());
        break;
      case 4:
      case 5:
        if (const ObjectPtr object = AnyObject()) Remove(object);
        break;
      case 6:
      case 7:
        ChangePod();
        break;
      case 8:
        NewProbe(random_.Below(kProbes));
        break;
      default:
        AddPod();
    }
  }

  // Checks that an unschedulable probe comes to fit only after a signal that it waits for is
  // raised.
  void CheckRetries() {
    for (Probe& probe : probes_) {
      const Decision decision = DecideFor(probe);
      const bool woken =
          absl::c_any_of(probe.retry_on, [&](Signal each) { return raised_.contains(each); });
      if (probe.retry_on.empty() || woken) {
        probe.retry_on = decision.fits() ? std::vector<Signal>() : decision.retry_on;
      } else {
        EXPECT_FALSE(decision.fits()) << probe.pod.DebugString();
      }
    }
    raised_.clear();
  }

  void CheckVerdicts() {
    std::vector<ObjectPtr> objects;
    for (const auto& [key, object] : objects_) objects.push_back(object);
    const Probe& probe = probes_[random_.Below(kProbes)];
    EXPECT_EQ(Describe(VerdictsOf(index_, DecideFor(probe))),
              Describe(PlainCluster(objects).Judge(probe.pod)))
        << probe.pod.DebugString();
  }

  // Explaining tries out changes. If one of them stayed in the index, the next CheckVerdicts()
  // would fail.
  void CheckExplanation() {
    const Probe& probe = probes_[random_.Below(kProbes)];
    std::vector<Profile> profiles;
    profiles.push_back(MakeProfile(index_));
    const std::set<Signal> raised = raised_;
    const v1::ExplainResponse explanation = Explain(index_, profiles, *probe.indexed->object, {});
    for (const v1::NodeVerdict& node : explanation.nodes()) {
      EXPECT_EQ(node.feasible(), node.objections().empty())
          << node.DebugString() << probe.pod.DebugString();
    }
    EXPECT_EQ(raised_, raised);
  }

  size_t EntriesLeftOnceEmpty() {
    while (const ObjectPtr object = AnyObject()) Remove(object);
    for (const Probe& probe : probes_) index_.RemovePod(probe.indexed->object->key());
    return index_.entries();
  }

 private:
  static constexpr int kProbes = 6;

  // A pending pod that stays in the index through many changes.
  struct Probe {
    v1::Pod pod;
    const IndexedPod* indexed = nullptr;
    std::vector<Signal> retry_on;  // Empty unless the pod is unschedulable.
  };

  static std::string KeyOf(const Object& object) {
    return absl::StrCat(object.kind().name, " ", object.key().ToString());
  }

  Decision DecideFor(const Probe& probe) {
    return Decide(index_, profile_, CandidateOf(index_, profile_, *probe.indexed));
  }

  void NewProbe(int number) {
    Probe& probe = probes_[number];
    if (probe.indexed != nullptr) index_.RemovePod(probe.indexed->object->key());
    probe = {.pod = random_.Pod(absl::StrCat("probe-", number))};
    probe.indexed = index_.PutPod(Object::From(probe.pod));
  }

  ObjectPtr AnyObject() {
    if (objects_.empty()) return nullptr;
    return std::next(objects_.begin(), random_.Below(objects_.size()))->second;
  }

  void Put(const ObjectPtr& object) {
    const ObjectPtr before = std::exchange(objects_[KeyOf(*object)], object);
    index_.Apply(before, object);
  }

  void Remove(const ObjectPtr& object) {
    objects_.erase(KeyOf(*object));
    index_.Apply(object, nullptr);
  }

  // Adds a pod. It is often a copy of a probe, so that templates are shared. It is often assumed
  // first, and then sometimes forgotten or bound to another node.
  void AddPod() {
    v1::Pod pod = random_.OneIn(3) ? probes_[random_.Below(kProbes)].pod : random_.Pod("");
    ++pods_made_;
    pod.mutable_metadata()->set_name(absl::StrCat("pod-", pods_made_));
    const std::optional<NodeId> node = index_.nodes().Find(random_.NodeName());
    if (node && random_.OneIn(2)) {
      const IndexedPod& indexed = *index_.PutPod(Object::From(pod));
      index_.Assume(indexed, *node);
      if (random_.OneIn(3)) {
        index_.Forget(indexed);
        Put(indexed.object);
        return;
      }
    }
    const bool as_assumed = node && index_.nodes().all().Contains(*node) && !random_.OneIn(4);
    pod.mutable_spec()->set_node_name(as_assumed ? index_.nodes().name(*node) : random_.NodeName());
    Put(Object::From(pod));
  }

  void ChangePod() {
    const ObjectPtr object = AnyObject();
    if (object == nullptr || &object->kind() != &kinds::kPod) return;
    auto pod = object->As<v1::Pod>();
    if (random_.OneIn(2)) {
      random_.Relabel(pod);
    } else if (random_.OneIn(2)) {
      pod.mutable_metadata()->mutable_deletion_timestamp()->set_seconds(1);
    } else {
      pod.mutable_status()->set_phase(random_.OneIn(2) ? "Running" : "Succeeded");
    }
    Put(Object::From(pod));
  }

  RandomObjects random_;
  std::set<Signal> raised_;
  ClusterIndex index_{[this](Signal signal) { raised_.insert(signal); }};
  Profile profile_ = MakeProfile(index_);
  std::map<std::string, ObjectPtr> objects_;
  std::vector<Probe> probes_ = std::vector<Probe>(kProbes);
  int pods_made_ = 0;
};

TEST(OracleTest, AgreesThroughRandomHistories) {
  for (uint64_t seed = 1; seed <= 40; ++seed) {
    // Some clusters need more than one word of a bitset.
    const bool large = seed % 20 == 0;
    History history(seed, large ? 130 : 3 + static_cast<int>(seed % 7));
    for (int step = 0; step < 200; ++step) {
      SCOPED_TRACE(absl::StrCat("seed ", seed, ", step ", step));
      history.ChangeSomething();
      history.CheckRetries();
      if (step % 10 == 0) history.CheckExplanation();
      if (step % (large ? 20 : 3) == 0) history.CheckVerdicts();
      if (HasFailure()) return;
    }
    EXPECT_EQ(history.EntriesLeftOnceEmpty(), 0) << "seed " << seed;
  }
}

TEST(DecisionTest, PicksEachOfTheBestNodesAndNoOther) {
  ClusterIndex index;
  for (const char* name : {"a", "b", "c"}) index.Apply(nullptr, Object::From(test::MakeNode(name)));
  index.PutPod(Object::From(test::MakePod("busy", {}, "spec { node_name: 'b' }")));
  const IndexedPod& pod = *index.PutPod(Object::From(test::MakePod("new")));
  const Decision decision = Decide(index, MakeProfile(index), {index.Prepare(pod, {})});

  Random random(1);
  std::set<std::string> winners;
  for (int i = 0; i < 50; ++i) winners.insert(index.nodes().name(PickWinner(decision, random)));
  EXPECT_EQ(winners, (std::set<std::string>{"a", "c"}));
}

TEST(DecisionTest, APodThatNamesItsNodeFitsNoOther) {
  ClusterIndex index;
  for (const char* name : {"a", "b"}) index.Apply(nullptr, Object::From(test::MakeNode(name)));
  const IndexedPod& pod = *index.PutPod(Object::From(test::MakePod("new")));
  const auto verdicts =
      VerdictsOf(index, Decide(index, MakeProfile(index), {index.Prepare(pod, {}), "b"}));
  EXPECT_EQ(verdicts[0].rejected_by, "NodeName");
  EXPECT_EQ(verdicts[1].rejected_by, "");
}

TEST(DecisionTest, HugeRequestsDoNotWrapAround) {
  ClusterIndex index;
  index.Apply(nullptr, Object::From(test::MakeNode("a")));
  const auto pod = [](const std::string& name, absl::string_view node, absl::string_view memory) {
    return Object::From(test::MakePod(
        name, {},
        absl::StrCat("spec { node_name: '", node, "' overhead { key: 'memory' value { value: '",
                     memory, "' } } }")));
  };
  for (const char* name : {"w", "x", "y", "z"}) index.PutPod(pod(name, "a", "4Ei"));
  const IndexedPod& small = *index.PutPod(pod("small", "", "1Mi"));
  EXPECT_EQ(WhyUnschedulable(index, Decide(index, MakeProfile(index), {index.Prepare(small, {})})),
            "0/1 nodes are available: 1 Insufficient memory.");
}

}  // namespace
}  // namespace pinnace::scheduler
