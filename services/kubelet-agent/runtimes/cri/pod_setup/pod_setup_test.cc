#include <string>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/views/claims.h"
#include "pinnace/v1/claim.pb.h"
#include "pinnace/v1/config.pb.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/app_armor.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/claim_folders.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/pod_dns.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/projection.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/runtime_config.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/security_context.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/unsupported_pods.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/variables.h"
#include "tests/support/builders.h"

namespace pinnace::kubelet_agent {
namespace {

using test::FromText;
using test::MakePod;
using testing::HasSubstr;

v1::Pod PodWith(const std::string& spec) { return MakePod("p", {}, "spec {" + spec + "}"); }

// Returns the inputs of a pod that can read the ConfigMap "c".
PodInputs SampleInputs() {
  PodInputs inputs{.pod = MakePod("p", {{"a", "x\"y"}}), .allocatable = {{"cpu", 1500}}};
  inputs.referenced[{&kinds::kConfigMap, "c"}] = Object::From(FromText<v1::ConfigMap>(
      "data { key: 'k' value: 'v' } binary_data { key: 'raw' value: 'r' }"));
  return inputs;
}

TEST(PodSetupTest, RefusesWhatIsNotImplementedAndNamesTheField) {
  const auto init = [](const std::string& context) {
    return "init_containers { name: 'i' security_context {" + context + "} }";
  };
  const std::pair<std::string, std::string> cases[] = {
      {"", "runs"},
      {init("privileged: false se_linux_options {} capabilities { add: 'cap_chown' }"), "runs"},
      {init("capabilities { drop: 'ALL' }"), "runs"},
      {init("app_armor_profile { type: 'RuntimeDefault' }"), "runs"},
      {"security_context { sysctls { name: 'net/ipv4/tcp_syncookies' } }", "runs"},
      {init("privileged: true"), "spec.initContainers[0].securityContext.privileged: "},
      {init("proc_mount: 'Unmasked'"), "procMount: \"Unmasked\" is not supported; use Default"},
      {init("se_linux_options { level: 's0' }"), "seLinuxOptions: not supported"},
      {init("seccomp_profile { type: 'Localhost' }"), "seccompProfile.type: "},
      {init("capabilities { add: 'SYS_TIME' }"), "capabilities.add: this node lacks"},
      {init("capabilities { drop: 'NET_RAWW' }"), "is not a Linux capability"},
      {"host_users: false", "spec.hostUsers: "},
      {"runtime_class_name: 'gvisor'", "spec.runtimeClassName: "},
      {"security_context { sysctls { name: 'kernel.msgmax' } }", "sysctls[0]: "},
      {"volumes { volume_source { nfs { server: 's' } } }", "spec.volumes[0].nfs: "},
  };
  for (const auto& [spec, want] : cases) {
    SCOPED_TRACE(spec);
    EXPECT_THAT(WhyPodIsUnsupported(PodWith(spec), *CapabilitiesNamed("CHOWN")).value_or("runs"),
                HasSubstr(want));
  }
}

TEST(PodSetupTest, RunAsNonRootNeedsProof) {
  const struct {
    std::string own;
    std::string image;
    bool runs;
  } cases[] = {
      {"", "", false},
      {"", "username: 'nginx'", false},
      {"", "uid { value: 7 }", true},
      {"run_as_user: 0", "uid { value: 7 }", false},
      {"run_as_user: 7", "", true},
      {"run_as_non_root: false", "", true},
  };
  const v1::Pod pod = PodWith("security_context { run_as_non_root: true }");
  for (const auto& c : cases) {
    SCOPED_TRACE(c.own + " / " + c.image);
    const auto container = FromText<v1::Container>("security_context {" + c.own + "}");
    EXPECT_EQ(ContainerSecurityOf(pod.spec(), container, FromText<cri::Image>(c.image)).ok(),
              c.runs);
  }
}

TEST(PodSetupTest, PassesOnTheAppArmorProfile) {
  const struct {
    std::string pods;
    std::string own;
    std::string sent;
    std::string needed_by;  // The field that a node without AppArmor names.
  } cases[] = {
      {"", "", "nothing", ""},
      {"", "type: 'Unconfined'", "Unconfined", ""},
      {"type: 'RuntimeDefault'", "", "RuntimeDefault", "spec"},
      {"type: 'RuntimeDefault'", "type: 'Unconfined'", "Unconfined", ""},
      {"type: 'Unconfined'", "type: 'Localhost' localhost_profile: '/mine'", "Localhost/mine",
       "spec.containers[0]"},
  };
  const auto context = [](const std::string& profile) -> std::string {
    return profile.empty() ? "" : "security_context { app_armor_profile {" + profile + "} }";
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.pods + " / " + c.own);
    const auto spec =
        FromText<v1::PodSpec>(context(c.pods) + "containers {" + context(c.own) + "}");
    const auto security = ContainerSecurityOf(spec, spec.containers(0), {});
    const cri::SecurityProfile& profile = security->apparmor();
    const std::string sent =
        cri::SecurityProfile::ProfileType_Name(profile.profile_type()) + profile.localhost_ref();
    EXPECT_EQ(security->has_apparmor() ? sent : "nothing", c.sent);
    const std::string why = WhyPodNeedsAppArmor(spec).value_or("");
    EXPECT_EQ(why.substr(0, why.find(".securityContext.appArmorProfile: ")), c.needed_by);
  }
}

TEST(PodSetupTest, AsksToBeKilledWholeOnlyOnCgroupV2) {
  const auto files = [](bool cgroup_v2) {
    const auto config = ContainerConfigOf({}, {.cgroup_v2 = cgroup_v2}, SampleInputs(), {});
    std::string text;
    for (const auto& [name, value] : config->linux().resources().unified()) {
      absl::StrAppend(&text, name, "=", value);
    }
    return text;
  };
  EXPECT_EQ(files(/*cgroup_v2=*/true), "memory.oom.group=1");
  EXPECT_EQ(files(/*cgroup_v2=*/false), "");
}

TEST(PodSetupTest, TurnsResourcesIntoCgroupSettings) {
  const auto amount = [](const std::string& list, const std::string& key,
                         const std::string& value) {
    return absl::StrCat(list, " { key: '", key, "' value { value: '", value, "' } } ");
  };
  const struct {
    std::string resources;
    std::string want;  // The CPU shares and quota, the memory limit and the OOM score.
  } cases[] = {
      {"", "2 0 0 1000"},
      {amount("requests", "cpu", "500m") + amount("limits", "cpu", "1m"), "512 1000 0 999"},
      {amount("requests", "memory", "250"), "2 0 0 750"},
      {amount("requests", "memory", "2000"), "2 0 0 3"},
      {amount("requests", "cpu", "2") + amount("limits", "cpu", "2") +
           amount("requests", "memory", "64") + amount("limits", "memory", "64"),
       "2048 200000 64 -997"},
  };
  for (const auto& c : cases) {
    const PodInputs inputs{
        .pod = FromText<v1::Pod>("spec { containers { resources {" + c.resources + "} } }"),
        .allocatable = {{"memory", 1000}}};
    const auto config = ContainerConfigOf(inputs.pod.spec().containers(0), {}, inputs, {});
    const cri::LinuxContainerResources& set = config->linux().resources();
    EXPECT_EQ(absl::StrCat(set.cpu_shares(), " ", set.cpu_quota(), " ", set.memory_limit_in_bytes(),
                           " ", set.oom_score_adj()),
              c.want);
  }
}

TEST(PodSetupTest, LimitsTheCommandAndArgumentsTogether) {
  const auto container = FromText<v1::Container>("command: 'a$(A)' args: '$(A)' args: 'c'");
  const auto config = ContainerConfigOf(container, {}, SampleInputs(), {{"A", "b"}});
  EXPECT_THAT(config->command(), testing::ElementsAre("ab"));
  EXPECT_THAT(config->args(), testing::ElementsAre("b", "c"));
  const std::string half(kMaxExpandedBytes / 2, 'b');
  EXPECT_FALSE(ContainerConfigOf(container, {}, SampleInputs(), {{"A", half}}).ok());
}

TEST(PodSetupTest, GivesAClaimAFolderOnlyOnItsNode) {
  const auto claim_on = [](const std::string& node) {
    auto claim = FromText<v1::PersistentVolumeClaim>("metadata { uid: 'u' }");
    if (!node.empty()) {
      (*claim.mutable_metadata()->mutable_annotations())[kClaimNodeAnnotation] = node;
    }
    return Object::From(claim);
  };
  const struct {
    ObjectPtr claim;
    std::string want;
  } cases[] = {
      {claim_on("here"), "/agent/claims/u"},
      {claim_on("there"), R"(persistentvolumeclaim "data" is on the node "there")"},
      {claim_on(""), R"(persistentvolumeclaim "data" is not bound yet)"},
      {nullptr, R"(persistentvolumeclaim "data" not found)"},
  };
  for (const auto& c : cases) {
    const auto folder = ClaimFolderFor("/agent", PodWith("node_name: 'here'"), "data", c.claim);
    EXPECT_EQ(folder.ok() ? folder->string() : std::string(folder.status().message()), c.want);
  }
}

TEST(PodSetupTest, ExpandsOnlyKnownReferences) {
  const std::pair<std::string, std::string> cases[] = {
      {"$(A)$(A)", "$(B)$(B)"}, {"$$(A)", "$(A)"}, {"$$$(B)", "$b"}, {"$(C)", "$(C)"},
      {"$(B) $(B", "b $(B"},    {"$B $", "$B $"},  {"$()", "$()"},
  };
  for (const auto& [text, want] : cases) {
    EXPECT_EQ(ExpandVariables(text, {{"A", "$(B)"}, {"B", "b"}}).text, want) << text;
  }
}

TEST(PodSetupTest, MakesVariablesInOrder) {
  const std::string c = "local_object_reference { name: 'c' }";
  const std::string absent = "local_object_reference { name: 'absent' }";
  const auto from = [](const std::string& source) {
    return "env { name: 'A' value_from {" + source + "} }";
  };
  std::string doubling = "env { name: 'A' value: 'xx' }";
  for (int i = 0; i < 40; ++i) doubling += "env { name: 'A' value: '$(A)$(A)' }";
  const std::pair<std::string, std::string> cases[] = {
      {"env_from { prefix: 'P' config_map_ref {" + c + "} } env { name: 'Pk' value: '$(Pk)!' }",
       "Pk=v!"},
      {from("secret_key_ref { key: 'k' optional: true " + absent + "}"), ""},
      {from("secret_key_ref { key: 'k' " + absent + "}"), "secret \"absent\" not found"},
      {from("config_map_key_ref { key: 'raw' " + c + "}"), "configmap \"c\" has no key \"raw\""},
      {from("resource_field_ref { container_name: 'app' resource: 'limits.cpu' }"), "A=2"},
      {doubling, "env: the variables come to more than 2 MiB; put large values in a volume"},
  };
  for (const auto& [container, want] : cases) {
    const auto variables = VariablesOf(FromText<v1::Container>(container), SampleInputs());
    EXPECT_EQ(variables.ok() ? absl::StrJoin(*variables, " ", absl::PairFormatter("="))
                             : std::string(variables.status().message()),
              want);
  }
}

TEST(PodSetupTest, ProjectsFiles) {
  const auto files = [](const std::string& volume) {
    return ProjectFiles(*AsProjected(FromText<v1::VolumeSource>(volume)), SampleInputs());
  };
  const std::string c = "config_map { local_object_reference { name: 'c' } ";
  EXPECT_EQ(*files(c + "default_mode: 0400 }"),
            (FolderContent{{"k", {"v", 0400}}, {"raw", {"r", 0400}}}));
  EXPECT_EQ(
      *files("downward_api { items { path: 'a/b' field_ref { field_path: 'metadata.labels' }}}"),
      (FolderContent{{"a/b", {R"(a="x\"y")"}}}));
  EXPECT_THAT(std::string(files(c + "items { key: 'k' path: 'a/../../b' } }").status().message()),
              HasSubstr("must name a file"));
}

TEST(PodSetupTest, FollowsTheDnsPolicy) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "10.96.0.10 | default.svc.cluster.local svc.cluster.local cluster.local lan | ndots:5"},
      {"dns_policy: 'Default'", "10.96.0.10 | lan | ndots:0"},
      {"host_network: true dns_config { options { name: 'ndots' value: '2' } }",
       "127.0.0.11 | lan | ndots:2"},
      {"dns_policy: 'None' dns_config { nameservers: '192.0.2.1' }", "192.0.2.1 |  | "},
  };
  for (const auto& [spec, want] : cases) {
    const cri::DNSConfig dns =
        DnsConfigOf(PodWith(spec), "nameserver 127.0.0.11\nsearch lan.\noptions ndots:0\n");
    EXPECT_EQ(absl::StrJoin(dns.servers(), " ") + " | " + absl::StrJoin(dns.searches(), " ") +
                  " | " + absl::StrJoin(dns.options(), " "),
              want);
  }
}

}  // namespace
}  // namespace pinnace::kubelet_agent
