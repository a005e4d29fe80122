#include "services/controller-manager/shared/creation_pacer.h"

#include <gtest/gtest.h>

namespace pinnace::controller_manager {
namespace {

constexpr absl::Time kPacerStart = absl::FromUnixSeconds(1000);

TEST(CreationPacerTest, ManyPodsLostTogetherCountOnce) {
  CreationPacer pacer;
  for (int pod = 0; pod < 100; ++pod) pacer.OnPodFailed(0, kPacerStart);
  EXPECT_EQ(pacer.Allow(kPacerStart).pods, kMaxBurst);
}

TEST(CreationPacerTest, WaitsAndProbesWhenReplacementsKeepFailing) {
  CreationPacer pacer;
  for (int round = 0; round < 4; ++round) pacer.OnPodFailed(pacer.round(), kPacerStart);
  EXPECT_EQ(pacer.Allow(kPacerStart).wait, absl::Seconds(2));
  const absl::Time later = kPacerStart + absl::Seconds(2);
  EXPECT_EQ(pacer.Allow(later).pods, 1);
  pacer.OnCreating(later);
  EXPECT_EQ(pacer.Allow(later).pods, 0);
  pacer.OnPodReady(pacer.round());
  EXPECT_EQ(pacer.Allow(later).pods, 2);
}

TEST(CreationPacerTest, ProbesWithOnePodAfterARefusal) {
  CreationPacer pacer;
  pacer.OnRefused(kPacerStart);
  EXPECT_EQ(pacer.Allow(kPacerStart).pods, 0);
  EXPECT_EQ(pacer.Allow(kPacerStart + absl::Seconds(1)).pods, 1);
  pacer.OnAccepted();
  EXPECT_EQ(pacer.Allow(kPacerStart).pods, kMaxBurst);
}

}  // namespace
}  // namespace pinnace::controller_manager
