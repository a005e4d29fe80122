#include "services/kubelet-agent/runtimes/cri/probes/suspendable_prober.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/base/virtual_time.h"

namespace pinnace::kubelet_agent {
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
  Handle RunHook(const ProbeTarget&, const v1::LifecycleHandler&, absl::Duration,
                 OnDone on_done) override {
    ++hooks_run;
    return executor_.RunAfter(
        absl::Seconds(1), [this, on_done = std::move(on_done)]() mutable { on_done(hook_result); });
  }

  bool frozen = false;
  absl::Status hook_result;
  int hooks_run = 0;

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

TEST(SuspendableProberTest, RepeatsOnlyAHookThatAFreezeKeptFromBeingMade) {
  const absl::Status refused = absl::UnavailableError("cannot exec in a paused container");
  const absl::Status failed = absl::UnknownError("exited with 1");
  const struct {
    std::string name;
    std::optional<absl::Duration> suspension;
    absl::Status first_result;
    absl::Status want;
    int want_runs;
  } cases[] = {
      {"refused during the pause", absl::Minutes(1), refused, absl::OkStatus(), 2},
      {"the refusal comes after the heal", absl::Milliseconds(10), refused, absl::OkStatus(), 2},
      {"it ran", absl::Minutes(1), absl::OkStatus(), absl::OkStatus(), 1},
      {"it ran and failed", absl::Minutes(1), failed, failed, 1},
      {"refused with no pause", std::nullopt, refused, refused, 1},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    VirtualTime time(1);
    FreezableProber inner(time.environment().executor);
    SuspendableProber prober(inner);
    std::vector<absl::Status> results;
    inner.hook_result = c.first_result;
    const Timer mend =
        time.RunAfter(absl::Milliseconds(1500), [&] { inner.hook_result = absl::OkStatus(); });
    const Handle hook = prober.RunHook(
        {}, {}, absl::Hours(1), [&](const absl::Status& result) { results.push_back(result); });
    if (c.suspension) {
      prober.Suspend();
      time.RunFor(*c.suspension);
      prober.Resume();
    }
    time.RunFor(absl::Minutes(1));
    EXPECT_THAT(results, testing::ElementsAre(c.want));
    EXPECT_EQ(inner.hooks_run, c.want_runs);
  }
}

}  // namespace
}  // namespace pinnace::kubelet_agent
