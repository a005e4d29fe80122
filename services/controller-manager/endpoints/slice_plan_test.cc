#include "services/controller-manager/endpoints/slice_plan.h"

#include <string>

#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

#include "tests/support/builders.h"

namespace pinnace::controller_manager {
namespace {

// A Service with one named target port, and the slices that its plans have left.
class PlannedService {
 public:
  PlannedService() { nodes_.Put(Object::From(test::MakeNode("a"))); }

  // Adds the pods numbered from `first` up to but not including `last`, which serve on `port`.
  PlannedService& AddPods(int first, int last, int port = 8080) {
    for (int i = first; i < last; ++i) {
      v1::Pod pod = test::MakePod(absl::StrCat("pod-", 1000 + i), {}, "spec { node_name: 'a' }");
      pod.mutable_status()->set_pod_ip(absl::StrCat("10.0.", i / 256, ".", i % 256));
      *pod.mutable_spec()->mutable_containers(0)->add_ports() = test::FromText<v1::ContainerPort>(
          absl::StrCat("name: 'http' protocol: 'TCP' container_port: ", port));
      pods_.push_back(Object::From(pod));
    }
    return *this;
  }

  // Plans for the pods that were added since the last call, and carries the plan out. Returns each
  // write, with its number of endpoints.
  std::string Sync() {
    const SlicePlan plan =
        PlanSlices({*service_, std::exchange(pods_, {}), slices_.InNamespace("default"), nodes_});
    std::string text;
    for (v1::EndpointSlice slice : plan.create) {
      slice.mutable_metadata()->set_name(absl::StrCat("web-", slices_.size()));
      slices_.Put(Object::From(slice));
      absl::StrAppend(&text, " create:", slice.endpoints_size());
    }
    for (const v1::EndpointSlice& slice : plan.update) {
      slices_.Put(Object::From(slice));
      absl::StrAppend(&text, " ", slice.metadata().name(), ":", slice.endpoints_size());
    }
    for (const ObjectPtr& slice : plan.remove) {
      slices_.Remove(slice->ns(), slice->name());
      absl::StrAppend(&text, " ", slice->name(), ":removed");
    }
    return text;
  }

 private:
  const ObjectPtr service_ = Object::From(test::FromText<v1::Service>(R"(
      metadata { namespace: "default" name: "web" uid: "1" }
      spec { selector { key: "app" value: "web" }
             ports { protocol: "TCP" port: 80 target_port { type: 1 str_val: "http" } } })"));
  ObjectTable nodes_;
  ObjectTable slices_;
  std::vector<ObjectPtr> pods_;
};

TEST(SlicePlanTest, WritesAsFewSlicesAsItCan) {
  struct PodRange {
    int first;
    int last;
    int port = 8080;
  };
  const struct {
    std::string name;
    int before;
    std::vector<PodRange> after;
    std::string want;
  } cases[] = {
      {"nothing changed", 250, {{0, 250}}, ""},
      {"still no pods", 0, {}, ""},
      {"the placeholder is used", 0, {{0, 150}}, " create:50 web-0:100"},
      {"one more", 250, {{0, 251}}, " web-2:51"},
      {"too many for the room left", 250, {{0, 310}}, " create:60"},
      {"one replaced", 250, {{1, 251}}, " web-0:100"},
      {"a slice emptied", 250, {{0, 200}}, " web-2:removed"},
      {"all gone", 150, {}, " web-0:0 web-1:removed"},
      {"another number for the name", 2, {{0, 2}, {2, 3, 9090}}, " create:1"},
      {"all move to another number", 2, {{0, 2, 9090}}, " web-0:2"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    PlannedService service;
    EXPECT_NE(service.AddPods(0, c.before).Sync(), "");
    for (const PodRange& pods : c.after) service.AddPods(pods.first, pods.last, pods.port);
    EXPECT_EQ(service.Sync(), c.want);
  }
}

}  // namespace
}  // namespace pinnace::controller_manager
