#include "services/kubelet-agent/runtimes/simulated/script.h"

#include <string>

#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

#include "libs/object/well_known.h"
#include "tests/support/builders.h"

namespace pinnace::kubelet_agent {
namespace {

TEST(ScriptTest, ReadsAnnotationsAndIgnoresBadOnes) {
  const struct {
    std::string key;
    std::string value;
    std::string want;  // The start delay, the length of a run, the exit code and the readiness.
  } cases[] = {
      {"other", "1", "0 inf 0 ready"},
      {kStartDelayAnnotation, "5s", "5s inf 0 ready"},
      {kRunForAnnotation, "1m", "0 1m 0 ready"},
      {kExitCodeAnnotation, "255", "0 inf 255 ready"},
      {kReadyAnnotation, "false", "0 inf 0 unready"},
      {kRunForAnnotation, "-1s", "0 inf 0 ready, ignored"},
      {kExitCodeAnnotation, "256", "0 inf 0 ready, ignored"},
      {kReadyAnnotation, "no", "0 inf 0 ready, ignored"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.key + ": " + c.value);
    v1::Pod pod = test::MakePod("web", {}, "spec { restart_policy: 'Always' }");
    (*pod.mutable_metadata()->mutable_annotations())[c.key] = c.value;
    const Script script = ScriptOf(pod);
    EXPECT_EQ(absl::StrCat(absl::FormatDuration(script.start_delay), " ",
                           absl::FormatDuration(script.run_for), " ", script.exit_code,
                           script.ready ? " ready" : " unready",
                           script.complaints.empty() ? "" : ", ignored"),
              c.want);
  }
}

}  // namespace
}  // namespace pinnace::kubelet_agent
