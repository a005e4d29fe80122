#include "services/kubelet-agent/admission.h"

#include <optional>
#include <string>

#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

#include "tests/support/builders.h"

namespace pinnace::kubelet_agent {
namespace {

std::string ContainerRequesting(const std::string& resource, const std::string& amount) {
  return absl::StrCat("containers { resources { requests { key: '", resource, "' value { value: '",
                      amount, "' } } } }");
}

TEST(PodAdmitterTest, ChecksAPodAgainstTheNodeAndThePodsOnIt) {
  const std::string host_port = "containers { ports { protocol: 'TCP' host_port: 80 } }";
  const std::string tolerant = "tolerations { operator: 'Exists' }";
  // The node has 8 allocatable CPUs, and the resident pod requests 6 of them.
  const struct {
    std::string name;
    std::string spec;
    std::string want;
    std::string want_when_alone;
  } cases[] = {
      {"an exact fit", tolerant + ContainerRequesting("cpu", "2"), "admitted", "admitted"},
      {"too much CPU", tolerant + ContainerRequesting("cpu", "2001m"), "OutOfcpu", "admitted"},
      {"a cluster-level resource", tolerant + ContainerRequesting("example.com/licence", "1"),
       "admitted", "admitted"},
      {"a host port in use", tolerant + host_port, "NodePorts", "admitted"},
      {"another system", "os { name: 'windows' }", "PodOSNotSupported", "PodOSNotSupported"},
      {"another node", "node_selector { key: 'disk' value: 'ssd' }", "NodeAffinity",
       "NodeAffinity"},
      {"no toleration", "", "TaintToleration", "TaintToleration"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    PodAdmitter admitter;
    admitter.SetNode(Object::From(
        test::MakeNode("a", {}, "spec { taints { key: 'drain' effect: 'NoExecute' } }")));
    admitter.Reserve(test::MakePod(
        "resident", {},
        "metadata { uid: 'u' } spec {" + ContainerRequesting("cpu", "6") + host_port + "}"));
    const auto outcome = [&] {
      const std::optional<Rejection> rejection =
          admitter.Check(test::FromText<v1::PodSpec>(c.spec));
      return rejection ? rejection->reason : "admitted";
    };
    EXPECT_EQ(outcome(), c.want);
    admitter.Release("u");
    EXPECT_EQ(outcome(), c.want_when_alone);
  }
}

}  // namespace
}  // namespace pinnace::kubelet_agent
