#include "libs/views/claims.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/builders.h"

namespace pinnace {
namespace {

using test::ObjectFromText;

TEST(ClaimViewTest, ReadsAPodsClaimsAndAClaimsPhase) {
  const ObjectPtr pod = ObjectFromText(kinds::kPod, R"(spec {
      volumes { volume_source { persistent_volume_claim { claim_name: 'a' } } }
      volumes { volume_source { empty_dir {} } }
      volumes { volume_source { persistent_volume_claim { claim_name: 'b' } } } })");
  EXPECT_THAT(ClaimsOf(*pod), testing::ElementsAre("a", "b"));
  const Kind& claims = kinds::kPersistentVolumeClaim;
  EXPECT_TRUE(IsClaimBound(*ObjectFromText(claims, "status { phase: 'Bound' }")));
  EXPECT_FALSE(IsClaimBound(*ObjectFromText(claims, "status { phase: 'Pending' }")));
}

}  // namespace
}  // namespace pinnace
