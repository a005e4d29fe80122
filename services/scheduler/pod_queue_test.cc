#include "services/scheduler/pod_queue.h"

#include <string>

#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

#include "libs/base/virtual_time.h"
#include "tests/support/builders.h"

namespace pinnace::scheduler {
namespace {

class PodQueueTest : public testing::Test {
 protected:
  // Pods with the same `app` and priority share a template.
  const IndexedPod& Add(const std::string& name, const std::string& app, int priority = 0) {
    const IndexedPod& pod = *index_.PutPod(Object::From(
        test::MakePod(name, {{"app", app}}, absl::StrCat("spec { priority: ", priority, " }"))));
    queue_.Add(pod);
    return pod;
  }

  std::string TakeAll() {
    std::string names;
    while (const IndexedPod* pod = queue_.Next()) {
      absl::StrAppend(&names, pod->object->name());
      queue_.Remove(*pod);
    }
    return names;
  }

  // Parks every pod in the queue, and returns how many attempts that took.
  int ParkAll(const std::string& message = "full") {
    int attempts = 0;
    for (; const IndexedPod* pod = queue_.Next(); ++attempts) {
      queue_.Park(*pod, message, {Signal::kResourcesFreed, Signal::kNodeAllocatable});
    }
    return attempts;
  }

  std::string Reports() {
    std::string text;
    while (const auto report = queue_.NextReport()) {
      absl::StrAppend(&text, report->pod.object->name(), ":", report->message, " ");
    }
    return text;
  }

  VirtualTime time_;
  ClusterIndex index_;
  PodQueue queue_{time_, [] {}};
};

TEST_F(PodQueueTest, OrdersByPriorityThenArrivalAcrossTemplates) {
  const IndexedPod& first = Add("a", "web");
  Add("b", "db");
  Add("c", "web");
  Add("d", "web", -1);
  Add("e", "web", 5);
  queue_.Add(first);
  Add("b", "relabelled");
  EXPECT_EQ(TakeAll(), "eabcd");
}

TEST_F(PodQueueTest, OneAttemptParksATemplateUntilItsSignal) {
  for (const char* name : {"a", "b", "c"}) Add(name, "web");
  EXPECT_EQ(ParkAll(), 1);
  queue_.Raise(Signal::kNodeLabels);
  time_.RunFor(absl::Hours(1));
  EXPECT_EQ(TakeAll(), "");

  Add("d", "db");
  queue_.Raise(Signal::kResourcesFreed);
  EXPECT_EQ(TakeAll(), "abcd");
}

TEST_F(PodQueueTest, ManyFutileAttemptsEarnARestThatHoldsUpNoNewPod) {
  for (int i = 0; i < 1000; ++i) Add(absl::StrCat("p", i), absl::StrCat("app", i));
  ParkAll();
  queue_.Raise(Signal::kResourcesFreed);
  EXPECT_EQ(ParkAll(), 1000);

  queue_.Raise(Signal::kResourcesFreed);
  Add("new", "web");
  EXPECT_EQ(TakeAll(), "new");
  time_.RunFor(absl::Seconds(1));
  EXPECT_EQ(ParkAll(), 1000);
}

TEST_F(PodQueueTest, TellsNewcomersAtOnceAndTheRestAfterAPause) {
  Add("a", "web");
  ParkAll("one");
  EXPECT_EQ(Reports(), "a:one ");

  Add("b", "web");
  ParkAll("two");
  EXPECT_EQ(Reports(), "b:two ");
  time_.RunFor(absl::Seconds(1));
  EXPECT_EQ(Reports(), "a:two b:two ");

  queue_.Raise(Signal::kResourcesFreed);
  ParkAll("two");
  time_.RunFor(absl::Minutes(1));
  EXPECT_EQ(Reports(), "");
}

TEST_F(PodQueueTest, RepeatsAReportThatWasLost) {
  const IndexedPod& pod = Add("a", "web");
  ParkAll();
  Reports();
  queue_.ReportAgain(pod);
  time_.RunFor(absl::Seconds(1));
  EXPECT_EQ(Reports(), "a:full ");
}

}  // namespace
}  // namespace pinnace::scheduler
