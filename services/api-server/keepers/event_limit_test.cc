#include "pinnace/v1/event.pb.h"
#include "services/api-server/registry/registry_fixture.h"

namespace pinnace::api_server {
namespace {

using test::MakePod;

class EventLimitTest : public RegistryFixture {
 protected:
  EventLimitTest() { Restart({.kept_events = 20}); }

  ObjectPtr AddEvent(int number, bool held = false) {
    v1::Event event;
    event.mutable_metadata()->set_name(absl::StrCat("event-", number));
    if (held) event.mutable_metadata()->add_finalizers("example.com/hold");
    event.mutable_involved_object()->set_namespace_("default");
    ObjectPtr created = Create(event);
    time_.RunFor(absl::Milliseconds(100));
    return created;
  }

  size_t Count() { return registry_->List(kAdmin, {{&kinds::kEvent}}).value().objects.size(); }
};

TEST_F(EventLimitTest, ThoseWrittenLongestAgoGoFirst) {
  const ObjectPtr held = AddEvent(0, /*held=*/true);
  const ObjectPtr repeated = AddEvent(1);
  const ObjectPtr oldest = AddEvent(2);
  for (int i = 3; i < 22; ++i) AddEvent(i);
  EXPECT_EQ(Count(), 22);

  Must(ToPatch(repeated, R"({"count": 2})"));
  const ObjectPtr newest = AddEvent(22);
  EXPECT_EQ(Count(), 21);
  EXPECT_EQ(Stored(oldest), nullptr);
  for (const ObjectPtr& kept : {held, repeated, newest}) EXPECT_NE(Stored(kept), nullptr);
}

TEST_F(EventLimitTest, EachPodMakesRoomForFour) {
  for (int i = 0; i < 5; ++i) Create(MakePod(absl::StrCat("pod-", i)));
  for (int i = 0; i < 44; ++i) AddEvent(i);
  EXPECT_EQ(Count(), 44);
  AddEvent(44);
  EXPECT_EQ(Count(), 40);
}

}  // namespace
}  // namespace pinnace::api_server
