#include "services/api-server/admission/full_disk.h"

#include <string>

#include <gtest/gtest.h>

#include "tests/support/builders.h"

namespace pinnace::api_server {
namespace {

using test::MakeNode;
using test::MakePod;

TEST(FullDiskTest, LetsThroughOnlyWhatADeletionMayNeed) {
  using Role = Identity::Role;
  using Step = WritePlan::Step;
  v1::Pod terminating_pod = MakePod("a");
  terminating_pod.mutable_metadata()->mutable_deletion_timestamp()->set_seconds(1);
  const ObjectPtr pod = Object::From(MakePod("a"));
  const ObjectPtr terminating = Object::From(terminating_pod);
  const ObjectPtr node = Object::From(MakeNode("n"));
  const struct {
    std::string name;
    Role caller;
    Write::Action action;
    ObjectPtr current;
    WritePlan plan;
    bool want;
  } cases[] = {
      {"a creation", Role::kControllerManager, Write::Create{}, nullptr, {}, false},
      {"an update", Role::kAdmin, Write::Update{}, pod, {}, false},
      {"a removal", Role::kAdmin, Write::Delete{}, pod, {.step = Step::kRemove}, true},
      {"a graceful deletion", Role::kAdmin, Write::Delete{}, pod, {}, true},
      {"an eviction", Role::kAdmin, Write::Evict{}, pod, {}, true},
      {"a running pod's status", Role::kAgent, Write::Update{}, pod, {}, false},
      {"a terminating pod's status", Role::kAgent, Write::Update{}, terminating, {}, true},
      {"much growth",
       Role::kAdmin,
       Write::Update{},
       terminating,
       {std::string(1 << 17, 'x')},
       false},
      {"orphaning", Role::kControllerManager, Write::Patch{}, pod, {}, true},
      {"a node's silence", Role::kControllerManager, Write::Update{}, node, {}, false},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    const Write write{.kind = c.current ? &c.current->kind() : &kinds::kPod, .action = c.action};
    EXPECT_EQ(MayUseLastRoom(c.caller, write, c.current, c.plan), c.want);
  }
}

}  // namespace
}  // namespace pinnace::api_server
