#include "services/api-server/hooks/service_resolver.h"

#include <set>
#include <string>
#include <variant>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <gtest/gtest.h>

#include "services/api-server/hooks/service_fixture.h"
#include "services/api-server/registry/registry_fixture.h"

namespace pinnace::api_server {
namespace {

class ServiceResolverTest : public RegistryFixture {
 protected:
  // Returns every answer that many resolutions give, sorted.
  std::string Answers(int port = 443) {
    std::set<std::string> answers;
    for (int i = 0; i < 50; ++i) {
      const absl::StatusOr<ServiceBackend> backend =
          ResolveService(*registry_, random_, {.ns = "default", .name = "hook", .port = port});
      if (!backend.ok()) {
        answers.emplace(backend.status().message());
      } else if (const auto* pod = std::get_if<PodPort>(&*backend)) {
        answers.insert(absl::StrCat("pod ", pod->name, ":", pod->port));
      } else {
        answers.insert(std::get<TcpAddress>(*backend).ToString());
      }
    }
    return absl::StrJoin(answers, ", ");
  }

  Random random_{1};
};

TEST_F(ServiceResolverTest, SaysWhatIsMissing) {
  EXPECT_EQ(Answers(), "service \"hook\" not found");
  Create(HookService());
  EXPECT_EQ(Answers(444), "no service port 444 found for service \"hook\"");
  EXPECT_EQ(Answers(), "no endpoints available for service \"hook\"");
}

TEST_F(ServiceResolverTest, AnExternalNameNeedsNoPorts) {
  Create(HookService("type: 'ExternalName' external_name: 'hook.example.com'"));
  EXPECT_EQ(Answers(8443), "hook.example.com:8443");
}

TEST_F(ServiceResolverTest, ChoosesAmongTheReadyEndpointsThatCanBeReached) {
  Create(HookService());
  Create(NodeWithAgent("real", 10250));
  Create(test::MakeNode("simulated"));
  Create(PodOnNode("a", "real"));
  Create(PodOnNode("b", "real"));
  const ObjectPtr simulated_pod = Create(PodOnNode("s", "simulated"));
  Must(ToPatch(simulated_pod, R"({"status": {"phase": "Running", "podIP": "10.128.0.7"}})",
               Subresource::kStatus));
  const std::string unready = "conditions { ready: false }";
  const std::string listens_nowhere =
      "pod \"s\" is simulated, so it listens nowhere: give the webhook a url, or run its pod on a "
      "real node";
  const struct {
    std::string name;
    std::string endpoints;
    std::string want;
  } cases[] = {
      {"two pods", EndpointOfPod("a") + EndpointOfPod("b", "conditions { ready: true }"),
       "pod a:9443, pod b:9443"},
      {"one is not ready", EndpointOfPod("a", unready) + EndpointOfPod("b"), "pod b:9443"},
      {"none is ready", EndpointOfPod("a", unready), "no endpoints available for service \"hook\""},
      {"one is gone", EndpointOfPod("gone") + EndpointOfPod("a"), "pod a:9443"},
      {"one is simulated", EndpointOfPod("s") + EndpointOfPod("a"), "pod a:9443"},
      {"all are simulated", EndpointOfPod("s"), listens_nowhere},
      {"a simulated pod's address", "endpoints { addresses: '10.128.0.7' }", listens_nowhere},
      {"an address outside", "endpoints { addresses: '192.0.2.9' }", "192.0.2.9:9443"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    const ObjectPtr slice = Create(HookSlice(9443, c.endpoints));
    EXPECT_EQ(Answers(), c.want);
    Must(Write::ToDelete(*slice));
  }
}

}  // namespace
}  // namespace pinnace::api_server
