#include <string>

#include <absl/container/flat_hash_set.h>

#include "pinnace/v1/service.pb.h"
#include "services/api-server/registry/registry_fixture.h"

namespace pinnace::api_server {
namespace {

using test::FailsWith;
using test::FromText;
using test::IsOk;

class ServiceAllocationTest : public RegistryFixture {
 protected:
  static Write ToCreateService(const std::string& name, absl::string_view spec) {
    return Write::ToCreate(
        FromText<v1::Service>(absl::StrCat("metadata { name: '", name, "' } spec {", spec, "}")));
  }

  // Returns the creation of a Service that asks for one fixed address and one fixed node port.
  static Write ToClaim(const std::string& name) {
    return ToCreateService(
        name, "type: 'NodePort' cluster_ip: '10.96.0.10' ports { port: 80 node_port: 30080 }");
  }

  static v1::ServiceSpec SpecOf(const ObjectPtr& service) {
    return service->As<v1::Service>().spec();
  }
};

TEST_F(ServiceAllocationTest, GivesEveryNodePortOnceAndThenRefuses) {
  constexpr size_t kNodePorts = 2768;
  WriteBatch batch;
  for (size_t i = 0; i <= kNodePorts; ++i) {
    batch.writes.push_back(
        ToCreateService(absl::StrCat("s", i), "type: 'NodePort' ports { port: 80 }"));
  }
  std::vector<WriteResult> results = CommitBatch(std::move(batch)).value();
  EXPECT_THAT(results.back().status, FailsWith(absl::StatusCode::kInternal, "is full"));
  results.pop_back();

  absl::flat_hash_set<std::string> addresses;
  absl::flat_hash_set<int> ports;
  for (const WriteResult& result : results) {
    ASSERT_THAT(result.status, IsOk());
    addresses.insert(SpecOf(result.object).cluster_ip());
    ports.insert(SpecOf(result.object).ports(0).node_port());
  }
  EXPECT_EQ(addresses.size(), kNodePorts);
  EXPECT_EQ(ports.size(), kNodePorts);
}

TEST_F(ServiceAllocationTest, HoldsValuesFromTheWriteUntilTheRemoval) {
  Write dry_run = ToClaim("dry");
  dry_run.dry_run = true;
  const auto results = CommitBatch({.writes = {dry_run, ToClaim("a"), ToClaim("b")}}).value();
  EXPECT_EQ(ReasonOf(results[0]), "ok");
  EXPECT_EQ(ReasonOf(results[1]), "ok");
  EXPECT_EQ(ReasonOf(results[2]), "Invalid");

  Restart();
  EXPECT_EQ(ReasonOf(Commit(ToClaim("b"))), "Invalid");
  Must(Write::ToDelete(*results[1].object));
  EXPECT_EQ(ReasonOf(Commit(ToClaim("b"))), "ok");
}

TEST_F(ServiceAllocationTest, ARefusedCommitNeitherTakesNorReleases) {
  const ObjectPtr holder = Must(ToClaim("a"));
  const Write other = ToCreateService("c", "cluster_ip: '10.96.0.11' ports { port: 80 }");
  journal_->SetFault(MemoryJournal::Fault::kFull);
  EXPECT_FALSE(CommitBatch({.writes = {Write::ToDelete(*holder), ToClaim("b"), other}}).ok());
  journal_->SetFault(MemoryJournal::Fault::kNone);
  EXPECT_EQ(ReasonOf(Commit(ToClaim("b"))), "Invalid");
  EXPECT_EQ(ReasonOf(Commit(other)), "ok");
}

TEST_F(ServiceAllocationTest, RefusesValuesThatItCannotGive) {
  const struct {
    std::string spec;
    std::string want;
  } cases[] = {
      {"cluster_ip: '10.96.0.1' ports { port: 80 }", "already allocated"},
      {"cluster_ip: '10.96.255.255' ports { port: 80 }", "not in the valid range"},
      {"cluster_ip: '10.97.0.5' ports { port: 80 }", "not in the valid range"},
      {"type: 'NodePort' ports { port: 80 node_port: 8080 }", "30000-32767"},
      {"ip_families: 'IPv6' ports { port: 80 }", "only IPv4"},
  };
  for (const auto& c : cases) {
    EXPECT_THAT(Commit(ToCreateService("s", c.spec)).status,
                FailsWith(absl::StatusCode::kInvalidArgument, c.want));
  }
}

TEST_F(ServiceAllocationTest, AnUpdateKeepsWhatWasAllocatedAndATypeChangeReleasesIt) {
  const ObjectPtr created = Must(ToClaim("a"));
  const ObjectPtr replaced = Must(Write::ToUpdate(FromText<v1::Service>(
      "metadata { name: 'a' } spec { type: 'NodePort' ports { port: 80 } }")));
  EXPECT_EQ(replaced->revision(), created->revision());
  EXPECT_EQ(ReasonOf(Commit(ToPatch(created, R"({"spec": {"clusterIP": "10.96.0.12"}})"))),
            "Invalid");

  const auto inside = SpecOf(Must(ToPatch(created, R"({"spec": {"type": "ClusterIP"}})")));
  EXPECT_EQ(inside.cluster_ip(), "10.96.0.10");
  EXPECT_EQ(inside.ports(0).node_port(), 0);
  Must(ToPatch(created, R"({"spec": {"type": "ExternalName", "externalName": "example.com"}})"));
  Must(ToClaim("b"));

  const auto back = SpecOf(Must(
      ToPatch(created, R"({"spec": {"type": "LoadBalancer", "externalTrafficPolicy": "Local"}})")));
  EXPECT_THAT(back.cluster_ip(), testing::StartsWith("10.96."));
  EXPECT_GE(back.ports(0).node_port(), 30000);
  EXPECT_GE(back.health_check_node_port(), 30000);
}

}  // namespace
}  // namespace pinnace::api_server
