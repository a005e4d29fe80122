#include "libs/views/leases.h"

#include <string>

#include <absl/time/time.h>
#include <gtest/gtest.h>

#include "libs/object/encode.h"
#include "libs/object/times.h"
#include "pinnace/v1/objects.h"
#include "tests/support/builders.h"

namespace pinnace {
namespace {

using test::FromText;

TEST(LeaseViewTest, SetsTheRenewTime) {
  const absl::Time now = absl::FromUnixMicros(5'000'007);
  for (const char* text : {"", "spec { holder_identity: 'a' lease_transitions: 2 }",
                           "spec { renew_time { seconds: 1 } lease_transitions: 2 }"}) {
    auto lease = FromText<v1::Lease>(text);
    const std::string renewed = WithRenewTime(Encode(lease), now);
    *lease.mutable_spec()->mutable_renew_time() = ToMicroTimestamp(now);
    EXPECT_EQ(renewed, Encode(lease)) << text;
  }
}

}  // namespace
}  // namespace pinnace
