#include "libs/apply/dry_run.h"

#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <gtest/gtest.h>

#include "libs/kinds/core/pod_admission.h"
#include "libs/object/errors.h"
#include "tests/support/builders.h"

namespace pinnace {
namespace {

// Returns the pod shop/web, of the PriorityClass "high".
v1::Pod ShopPod() {
  v1::Pod pod = test::MakePod("web");
  pod.mutable_metadata()->set_namespace_("shop");
  pod.mutable_metadata()->set_resource_version("7");
  pod.mutable_spec()->set_priority_class_name("high");
  return pod;
}

Write ApplyOf(const Kind& kind, ObjectKey key) {
  return {.kind = &kind, .key = std::move(key), .action = Write::Apply{}};
}

TEST(DryRunTest, ExcusesOnlyWhatAnEarlierWriteCreates) {
  const Write pod = ApplyOf(kinds::kPod, {"shop", "web"});
  const Write shop = ApplyOf(kinds::kNamespace, {"", "shop"});
  const Write other_namespace = ApplyOf(kinds::kNamespace, {"", "other"});
  const Write high = ApplyOf(kinds::kPriorityClass, {"", "high"});
  const Write low = ApplyOf(kinds::kPriorityClass, {"", "low"});
  const absl::Status no_namespace = NotFoundError(kinds::kNamespace, "shop");
  v1::Pod refused_pod = ShopPod();
  const absl::Status no_class = AdmitNewPod(refused_pod, /*toleration_seconds=*/0, std::nullopt);
  const struct {
    std::string name;
    std::vector<Write> writes;
    size_t pod_index;
    absl::Status refusal;
    bool want;
  } cases[] = {
      {"its namespace comes before it", {shop, pod}, 1, no_namespace, true},
      {"its namespace comes after it", {pod, shop}, 0, no_namespace, false},
      {"another namespace comes before it", {other_namespace, pod}, 1, no_namespace, false},
      {"its class comes before it", {high, pod}, 1, no_class, true},
      {"its class comes after it", {pod, high}, 0, no_class, false},
      {"another class comes before it", {low, pod}, 1, no_class, false},
      {"the pod itself is missing", {shop, pod}, 1, NotFoundError(kinds::kPod, "web"), false},
      {"it is refused for another reason", {shop, high, pod}, 2, BadRequestError("bad"), false},
      {"it is not refused", {shop, high, pod}, 2, absl::OkStatus(), false},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_EQ(AwaitsPrerequisite(c.writes, c.pod_index, c.refusal), c.want);
  }
}

TEST(DryRunTest, AStandInLeavesOutOnlyAClassThatIsYetToBeCreated) {
  const struct {
    std::string created_class;
    std::string want_class;
  } cases[] = {{"high", ""}, {"low", "high"}};
  for (const auto& c : cases) {
    SCOPED_TRACE(c.created_class);
    const std::vector<Write> writes = {ApplyOf(kinds::kPriorityClass, {"", c.created_class}),
                                       ApplyOf(kinds::kPod, {"shop", "web"})};
    const Write stand_in = StandInFor(writes, 1, ShopPod());
    EXPECT_TRUE(stand_in.dry_run);
    EXPECT_EQ(stand_in.key.ToString(), "default/web");
    const auto pod = Object::Parsed<v1::Pod>(std::get<Write::Create>(stand_in.action).bytes);
    EXPECT_EQ(pod.metadata().resource_version(), "");
    EXPECT_EQ(pod.spec().priority_class_name(), c.want_class);
  }
}

TEST(DryRunTest, ANamesakeInDefaultDoesNotFailAStandIn) {
  EXPECT_TRUE(ResultOfStandIn(AlreadyExistsError(kinds::kPod, "web")).status.ok());
  EXPECT_EQ(ResultOfStandIn(BadRequestError("bad")).status, BadRequestError("bad"));
}

}  // namespace
}  // namespace pinnace
