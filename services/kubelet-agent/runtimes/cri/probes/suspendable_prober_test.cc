#include "services/kubelet-agent/runtimes/cri/probes/suspendable_prober.h"

#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/base/virtual_time.h"

namespace pinnace {
namespace {

// Each probe takes a second, and fails if the container is frozen by then.
class FreezableProber final : public Prober {
 public:
  explicit FreezableProber(Executor& executor) : executor_(executor) {}

  Handle Probe(const ProbeTarget&, const v1::Probe&, OnDone on_done) override {
    return executor_.RunAfter(absl::Seconds(1), [this, on_done = std::move(on_done)]() mutable {
      on_done(frozen ? absl::DeadlineExceededError("timed out") : absl::OkStatus());
    });
  }
  Handle RunHook(const ProbeTarget&, const v1::LifecycleHandler&, absl::Duration, OnDone) override {
    return {};
  }

  bool frozen = false;

 private:
  Executor& executor_;
};

TEST(SuspendableProberTest, NoProbeFailsForAFreeze) {
  VirtualTime time(1);
  FreezableProber inner(time.environment().executor);
  SuspendableProber prober(inner);
  std::vector<bool> passed;
  const auto probe = [&] {
    return prober.Probe({}, {}, [&](const absl::Status& result) { passed.push_back(result.ok()); });
  };

  const Handle under_way = probe();
  prober.Suspend();
  inner.frozen = true;
  const Handle asked_meanwhile = probe();
  probe().Cancel();
  time.RunFor(absl::Minutes(1));
  EXPECT_THAT(passed, testing::IsEmpty());

  inner.frozen = false;
  prober.Resume();
  time.RunFor(absl::Minutes(1));
  EXPECT_THAT(passed, testing::ElementsAre(true, true));
}

}  // namespace
}  // namespace pinnace
