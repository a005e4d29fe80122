#include "services/api-server/relay/route.h"

#include <gmock/gmock.h>

#include "pinnace/v1/node.pb.h"
#include "pinnace/v1/pod.pb.h"

namespace pinnace::api_server {
namespace {

using testing::HasSubstr;

std::string TextOf(const absl::StatusOr<std::string>& result) {
  return result.ok() ? *result : std::string(result.status().message());
}

TEST(RouteTest, OnlyWhoMayDoAnythingReachesIntoPods) {
  using Role = Identity::Role;
  const auto code = [](Role role) {
    return AuthorizeRelay({role, "someone", {"node-1"}}, {"get", &kinds::kPod, "log"}, "p").code();
  };
  EXPECT_EQ(code(Role::kAdmin), absl::StatusCode::kOk);
  EXPECT_EQ(code(Role::kAnonymous), absl::StatusCode::kUnauthenticated);
  for (const Role role : {Role::kControllerManager, Role::kScheduler, Role::kAgent}) {
    EXPECT_EQ(code(role), absl::StatusCode::kPermissionDenied);
  }
}

TEST(RouteTest, ChoosesAContainer) {
  const struct {
    std::vector<std::string> containers;
    std::string annotation;
    std::string asked;
    std::string want;
  } cases[] = {
      {{"a"}, "", "", "a"},
      {{"a"}, "gone", "", "a"},
      {{"a"}, "", "setup", "setup"},
      {{"a", "b"}, "b", "", "b"},
      {{"a", "b"}, "b", "a", "a"},
      {{"a"}, "", "b", "container b is not valid for pod p"},
      {{"a", "b"},
       "",
       "",
       "a container name must be specified for pod p, choose one of: [a b] or one of the init "
       "containers: [setup]"},
  };
  for (const auto& c : cases) {
    v1::Pod pod;
    pod.mutable_metadata()->set_name("p");
    (*pod.mutable_metadata()->mutable_annotations())["kubectl.kubernetes.io/default-container"] =
        c.annotation;
    pod.mutable_spec()->add_init_containers()->set_name("setup");
    for (const auto& name : c.containers) pod.mutable_spec()->add_containers()->set_name(name);
    EXPECT_EQ(TextOf(ChooseContainer(*Object::From(pod), c.asked)), c.want);
  }
}

TEST(RouteTest, DialsOnlyTheInternalIpOfALiveNode) {
  const struct {
    std::string type;
    std::string address;
    int port;
    std::string ready;
    std::string want;
  } cases[] = {
      {"InternalIP", "192.0.2.1", 10250, "True", "192.0.2.1:10250"},
      {"InternalIP", "2001:db8::1", 10250, "False", "[2001:db8::1]:10250"},
      {"InternalIP", "192.0.2.1", 0, "Unknown", "is simulated"},
      {"InternalIP", "192.0.2.1", 10250, "Unknown", "it is down"},
      {"InternalIP", "192.0.2.1", 70000, "True", "no valid InternalIP and port"},
      {"InternalIP", "example.com", 10250, "True", "no valid InternalIP"},
      {"InternalIP", "unix:/some.sock", 10250, "True", "no valid InternalIP"},
      {"ExternalIP", "192.0.2.1", 10250, "True", "no valid InternalIP"},
  };
  for (const auto& c : cases) {
    v1::Node node;
    v1::NodeStatus& status = *node.mutable_status();
    status.mutable_daemon_endpoints()->mutable_kubelet_endpoint()->set_port(c.port);
    v1::NodeAddress& address = *status.add_addresses();
    address.set_type(c.type);
    address.set_address(c.address);
    v1::NodeCondition& ready = *status.add_conditions();
    ready.set_type("Ready");
    ready.set_status(c.ready);
    EXPECT_THAT(TextOf(AgentAddress(*Object::From(node))), HasSubstr(c.want));
  }
}

}  // namespace
}  // namespace pinnace::api_server
