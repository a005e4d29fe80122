#include <string>
#include <utility>

#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

#include "libs/base/virtual_time.h"
#include "services/kubelet-agent/runtimes/cri/probes/container_probes.h"
#include "services/kubelet-agent/runtimes/cri/probes/http_request.h"
#include "tests/support/builders.h"

namespace pinnace::kubelet_agent {
namespace {

using test::FromText;

// Has one result for each attempt: + passes, - fails and ? cannot be made. The last result repeats.
class ScriptedProber final : public Prober {
 public:
  ScriptedProber(Executor& executor, std::string script)
      : executor_(executor), script_(std::move(script)) {}

  Handle Probe(const ProbeTarget&, const v1::Probe&, OnDone on_done) override {
    absl::Status result;
    if (script_[0] == '-') result = absl::UnknownError("failed");
    if (script_[0] == '?') result = absl::UnavailableError("no runtime");
    if (script_.size() > 1) script_.erase(0, 1);
    return executor_.RunAfter({}, [result, done = std::move(on_done)]() mutable { done(result); });
  }
  Handle RunHook(const ProbeTarget&, const v1::LifecycleHandler&, absl::Duration, OnDone) override {
    return {};
  }

 private:
  Executor& executor_;
  std::string script_;
};

TEST(ContainerProbesTest, CountsResultsInARow) {
  const std::string twice = "{ period_seconds: 10 success_threshold: 1 failure_threshold: 2 } ";
  const struct {
    std::string container;
    std::string script;
    std::string want;  // Each change of the results, and its second.
    ProbeResults known = {};
  } cases[] = {
      {"readiness_probe" + twice, "+-+--+", "ready@1 unready@41 ready@51 "},
      {"readiness_probe { period_seconds: 10 success_threshold: 2 initial_delay_seconds: 5 }", "+",
       "ready@15 "},
      {"readiness_probe" + twice, "-", "unready@20 ", {.started = true, .ready = true}},
      {"liveness_probe" + twice, "-+--", "liveness@40 "},
      {"liveness_probe" + twice, "-?-", "liveness@30 "},
      {"liveness_probe" + twice, "?", ""},
      {"startup_probe" + twice + "liveness_probe" + twice, "-", "startup@20 "},
      {"startup_probe" + twice + "liveness_probe" + twice, "-+-", "ready@20 liveness@40 "},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.container + c.script);
    VirtualTime time;
    ScriptedProber prober(time, c.script);
    PodListener listener{.on_event = [](EventType, absl::string_view, absl::string_view) {}};
    const ContainerProbes probes(time.environment(), prober, {FromText<v1::Container>(c.container)},
                                 time.Now(), c.known, listener);
    std::string changes;
    listener.on_change = [&] {
      const ProbeResults& results = probes.results();
      const std::string readiness = results.ready ? "ready" : "unready";
      absl::StrAppend(&changes, results.failure ? results.failure->probe : readiness, "@",
                      absl::ToInt64Seconds(time.Now() - VirtualTime::kStart), " ");
    };
    time.RunFor(absl::Minutes(2));
    EXPECT_EQ(changes, c.want);
  }
}

TEST(HttpRequestTest, KeepsThePathAndHeadersInTheirPlaces) {
  const auto plan = [](const std::string& action) {
    return PlanHttpGet(FromText<v1::HTTPGetAction>(action), {"::1", 80}, "kube-probe");
  };
  EXPECT_EQ(plan(R"(path: "a b\r\n%41?q#f" http_headers { name: "accept" })")->Serialize(),
            "GET /a%20b%0D%0A%41?q HTTP/1.1\r\nHost: [::1]:80\r\n"
            "User-Agent: kube-probe/1.34\r\nConnection: close\r\n\r\n");
  EXPECT_FALSE(plan(R"(http_headers { name: "A" value: "b\r\nC: d" })").ok());
}

TEST(HttpRequestTest, FollowsRedirectsOnlyToTheSameHost) {
  const std::pair<std::string, std::string> cases[] = {
      {"c?d", "http://192.0.2.1:8080/a/c?d"}, {"https://192.0.2.1", "https://192.0.2.1:443/"},
      {"//other.example/", "stays"},          {"", "stays"},
      {"ftp://192.0.2.1/", "fails"},
  };
  for (const auto& [location, want] : cases) {
    const auto next =
        PlanRedirect({.server = {"192.0.2.1", 8080}, .target = "/a/b"}, {302, location});
    std::string got = next.ok() ? "stays" : "fails";
    if (next.ok() && next->has_value()) got = (*next)->Url();
    EXPECT_EQ(got, want);
  }
}

}  // namespace
}  // namespace pinnace::kubelet_agent
