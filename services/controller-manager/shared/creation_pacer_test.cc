#include "services/controller-manager/shared/creation_pacer.h"

#include <gtest/gtest.h>

namespace pinnace::controller_manager {
namespace {

constexpr absl::Time kNow = absl::FromUnixSeconds(1000);

TEST(CreationPacerTest, ManyPodsLostTogetherCountOnce) {
  CreationPacer pacer;
  for (int pod = 0; pod < 100; ++pod) pacer.OnPodFailed(0, kNow);
  EXPECT_EQ(pacer.Allow(kNow).pods, kMaxBurst);
}

TEST(CreationPacerTest, WaitsAndProbesWhenReplacementsKeepFailing) {
  CreationPacer pacer;
  for (int round = 0; round < 4; ++round) pacer.OnPodFailed(pacer.round(), kNow);
  EXPECT_EQ(pacer.Allow(kNow).wait, absl::Seconds(2));
  const absl::Time later = kNow + absl::Seconds(2);
  EXPECT_EQ(pacer.Allow(later).pods, 1);
  pacer.OnCreating(later);
  EXPECT_EQ(pacer.Allow(later).pods, 0);
  pacer.OnPodReady(pacer.round());
  EXPECT_EQ(pacer.Allow(later).pods, 2);
}

TEST(CreationPacerTest, ProbesWithOnePodAfterARefusal) {
  CreationPacer pacer;
  pacer.OnRefused(kNow);
  EXPECT_EQ(pacer.Allow(kNow).pods, 0);
  EXPECT_EQ(pacer.Allow(kNow + absl::Seconds(1)).pods, 1);
  pacer.OnAccepted();
  EXPECT_EQ(pacer.Allow(kNow).pods, kMaxBurst);
}

}  // namespace
}  // namespace pinnace::controller_manager
