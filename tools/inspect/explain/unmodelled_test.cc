// Checks that each kind that Pinnace lacks raises a doubt only where it could change what becomes
// of a pod.

#include <string>

#include <absl/strings/str_join.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/codec/object_json.h"
#include "libs/text/yaml.h"
#include "pinnace/v1/claim.pb.h"
#include "tests/support/builders.h"
#include "tools/inspect/explain/admission_doubts.h"
#include "tools/inspect/explain/pod_security.h"
#include "tools/inspect/explain/quota_ledger.h"
#include "tools/inspect/explain/volume_doubts.h"

namespace pinnace::inspect {
namespace {

Json JsonOfMembers(const std::string& yaml) {
  return ParseYaml("{" + yaml + "}").value().front().value;
}

v1::Pod PodWithSpec(const std::string& spec) {
  v1::Pod pod = test::MakePod("web");
  EXPECT_TRUE(FromJson(JsonOfMembers(spec), *pod.mutable_spec()).ok()) << spec;
  return pod;
}

v1::Pod PodWithResources(const std::string& resources) {
  return PodWithSpec("containers: [{name: app, resources: {" + resources + "}}]");
}

// Expects a doubt that contains `want`, or no doubt at all if `want` is empty.
void ExpectDoubt(const std::string& doubt, const std::string& want) {
  EXPECT_EQ(doubt.empty(), want.empty()) << doubt;
  EXPECT_THAT(doubt, testing::HasSubstr(want));
}

TEST(UnmodelledTest, LimitRanges) {
  const struct {
    std::string bounds;
    std::string resources;
    std::string want;
  } cases[] = {
      {"defaultRequest: {cpu: 1}", "requests: {cpu: 2}", ""},
      {"defaultRequest: {cpu: 1}", "requests: {memory: 1Gi}", "default request of cpu"},
      {"default: {cpu: 1}", "requests: {cpu: 2}", "limit of cpu below the request"},
      {"max: {cpu: 2}", "requests: {cpu: 2}", ""},
      {"max: {cpu: 2}", "requests: {cpu: 1}, limits: {cpu: 3}", "max of cpu"},
      {"min: {memory: 1Gi}", "requests: {memory: 1G}", "min of memory"},
      {"maxLimitRequestRatio: {cpu: 2}", "requests: {cpu: 1}, limits: {cpu: 2}", ""},
      {"maxLimitRequestRatio: {cpu: 2}", "requests: {cpu: 1}, limits: {cpu: 3}", "Ratio of cpu"},
      {"maxLimitRequestRatio: {cpu: 2}", "requests: {cpu: 1}", "Ratio of cpu"},
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(row.bounds + " and " + row.resources);
    const Json range = JsonOfMembers("spec: {limits: [{type: Container, " + row.bounds + "}]}");
    ExpectDoubt(WhatLimitRangeWouldDo(range, PodWithResources(row.resources).spec()).value_or(""),
                row.want);
  }
}

TEST(UnmodelledTest, RuntimeClasses) {
  const struct {
    std::string runtime_class;
    std::string pod;
    std::string want;
  } cases[] = {
      {"handler: runc", "", ""},
      {"overhead: {podFixed: {cpu: 1}}", "", "overhead"},
      {"overhead: {podFixed: {cpu: 1}}", "overhead: {cpu: 1000m}", ""},
      {"overhead: {podFixed: {cpu: 2}}", "overhead: {cpu: 1}", "overhead"},
      {"scheduling: {nodeSelector: {a: b}}", "nodeSelector: {a: c}", "selector"},
      {"scheduling: {tolerations: [{key: t}]}", "", "toleration"},
      {"scheduling: {tolerations: [{key: t}]}", "tolerations: [{key: t}]", ""},
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(row.runtime_class + " and " + row.pod);
    ExpectDoubt(
        WhatRuntimeClassWouldDo(JsonOfMembers(row.runtime_class), PodWithSpec(row.pod).spec())
            .value_or(""),
        row.want);
  }
}

TEST(UnmodelledTest, PodSecurity) {
  const auto app_with = [](const std::string& context) {
    return "containers: [{name: app, securityContext: {" + context + "}}]";
  };
  const std::string confined = "allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}";
  const std::string of_pod =
      ", securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}";
  const struct {
    std::string level;
    std::string spec;
    std::string want;
  } cases[] = {
      {"privileged", "hostPID: true", ""},
      {"baseline", app_with("capabilities: {add: [CHOWN]}"), ""},
      {"baseline", app_with("capabilities: {add: [NET_ADMIN]}"), "capabilities"},
      {"baseline", app_with("privileged: true, procMount: Unmasked"), "privileged procMount"},
      {"baseline", app_with("seLinuxOptions: {role: r}"), "seLinuxOptions"},
      {"baseline", "hostNetwork: true, hostIPC: true", "hostIPC hostNetwork"},
      {"baseline", "volumes: [{name: v, hostPath: {path: /}}]", "hostPath"},
      {"baseline", "initContainers: [{ports: [{hostPort: 80}]}]", "hostPort"},
      {"baseline", "containers: [{startupProbe: {tcpSocket: {host: h}}}]",
       "the host of a probe or hook"},
      {"baseline", "securityContext: {seccompProfile: {type: Unconfined}}", "seccompProfile"},
      {"baseline", "securityContext: {sysctls: [{name: kernel.msgmax}]}", "sysctls"},
      {"restricted", app_with(confined) + of_pod, ""},
      {"restricted", app_with(confined + ", runAsUser: 0") + of_pod, "runAsUser"},
      {"restricted", app_with(confined + ", runAsNonRoot: false") + of_pod, "runAsNonRoot"},
      {"restricted", app_with(confined) + of_pod + ", volumes: [{nfs: {server: s}}]", "volumes"},
      {"misspelt", app_with(""),
       "allowPrivilegeEscalation capabilities runAsNonRoot seccompProfile"},
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(row.level + " and " + row.spec);
    EXPECT_EQ(absl::StrJoin(FieldsAgainstLevel(row.level, {}, PodWithSpec(row.spec).spec()), " "),
              row.want);
  }
}

TEST(UnmodelledTest, Quotas) {
  const std::string full = "spec: {hard: {requests.cpu: 2}}, status: {used: {requests.cpu: 2}}";
  const struct {
    std::string name;
    std::string quota;
    bool one_leaves;
    std::string want;
  } cases[] = {
      {"room", "spec: {hard: {cpu: 2}}, status: {used: {cpu: 1000m}}", false, ""},
      {"full", full, false, "requests.cpu would exceed 2"},
      {"full, and a pod leaves", full, true, ""},
      {"lowered", "spec: {hard: {pods: 1}}, status: {used: {pods: 2}}", true, "pods would exceed"},
      {"scoped", "spec: {hard: {pods: 1}, scopes: [Terminating]}, status: {used: {pods: 1}}", true,
       "pods would exceed"},
      {"of other things", "spec: {hard: {secrets: 0, requests.example.com/gpu: 0}}", false, ""},
      {"unstated", "spec: {hard: {limits.memory: 9Gi}}", false, "states no limits.memory"},
      {"no status", "spec: {hard: {count/pods: 9}}", false, "how much count/pods is used"},
  };
  const ObjectPtr pod = Object::From(PodWithResources("requests: {cpu: 1}"));
  for (const auto& row : cases) {
    SCOPED_TRACE(row.name);
    Dump dump;
    dump.others.Put(JsonOfMembers("apiVersion: v1, kind: ResourceQuota, " + row.quota));
    QuotaLedger quotas(dump);
    if (row.one_leaves) quotas.Refund(*pod);
    ExpectDoubt(absl::StrJoin(quotas.Charge(*pod), "\n"), row.want);
  }
}

TEST(UnmodelledTest, Volumes) {
  const std::string claimed = "persistentVolumeClaim: {claimName: data}";
  const std::string shared = "accessModes: [ReadWriteMany], nfs: {server: s}";
  const struct {
    std::string name;
    std::string source;
    std::string volume;
    std::string want;
  } cases[] = {
      {"no disk", "emptyDir: {}", "", ""},
      {"ephemeral", "ephemeral: {}", "", "the volume v"},
      {"a disk", claimed, "accessModes: [ReadWriteOnce], csi: {driver: d}", "the claim data"},
      {"shared by all", claimed, shared, ""},
      {"shared in a zone", claimed, shared + ", nodeAffinity: {}", "the claim data"},
      {"a driver that no node shows", claimed, "accessModes: [ReadWriteMany], csi: {driver: d}",
       "the claim data"},
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(row.name);
    Dump dump;
    dump.tables[&kinds::kNode].Put(Object::From(test::MakeNode("a")));
    dump.tables[&kinds::kPersistentVolumeClaim].Put(
        Object::From(test::FromText<v1::PersistentVolumeClaim>(
            "metadata { namespace: 'default' name: 'data' } spec { volume_name: 'disk' } "
            "status { phase: 'Bound' }")));
    dump.others.Put(
        JsonOfMembers("apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, spec: {" +
                      row.volume + "}"));
    const v1::Pod pod = PodWithSpec("volumes: [{name: v, " + row.source + "}]");
    ExpectDoubt(absl::StrJoin(VolumeDoubts(dump, pod), "\n"), row.want);
    dump.is_pinnace = true;
    EXPECT_THAT(VolumeDoubts(dump, pod), testing::IsEmpty());
  }
}

}  // namespace
}  // namespace pinnace::inspect
