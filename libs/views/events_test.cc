#include "libs/views/events.h"

#include <gtest/gtest.h>

#include "libs/object/times.h"
#include "pinnace/v1/objects.h"
#include "tests/support/builders.h"

namespace pinnace {
namespace {

using test::FromText;

TEST(EventViewTest, ReadsTheInvolvedObjectAndTheTimes) {
  for (const char* text : {"",
                           "involved_object { uid: 'u' } last_timestamp { seconds: 5 } "
                           "series { last_observed_time { seconds: 6 nanos: 7000 } }"}) {
    SCOPED_TRACE(text);
    const auto event = FromText<v1::Event>(text);
    const ObjectPtr object = Object::From(event);
    EXPECT_EQ(InvolvedUidOf(*object), event.involved_object().uid());
    EXPECT_EQ(LastTimestampOf(*object), FromTimestamp(event.last_timestamp()));
    EXPECT_EQ(LastObservedTimeOf(*object), FromTimestamp(event.series().last_observed_time()));
  }
}

}  // namespace
}  // namespace pinnace
