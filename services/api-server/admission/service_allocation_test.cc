#include <string>

#include <absl/container/flat_hash_set.h>

#include "pinnace/v1/config.pb.h"
#include "pinnace/v1/service.pb.h"
#include "services/api-server/registry/registry_fixture.h"

namespace pinnace::api_server {
namespace {

using test::FailsWith;
using test::FromText;
using test::IsOk;

class ServicesTest : public RegistryFixture {
 protected:
  static Write ToCreateService(const std::string& name, absl::string_view spec) {
    return Write::ToCreate(
        FromText<v1::Service>(absl::StrCat("metadata { name: '", name, "' } spec {", spec, "}")));
  }

  // Asks for one address and one node port.
  static Write ToClaim(const std::string& name) {
    return ToCreateService(
        name, "type: 'NodePort' cluster_ip: '10.96.0.10' ports { port: 80 node_port: 30080 }");
  }

  static v1::ServiceSpec SpecOf(const ObjectPtr& service) {
    return service->As<v1::Service>().spec();
  }
};

TEST_F(ServicesTest, GivesEveryNodePortOnceAndThenRefuses) {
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

TEST_F(ServicesTest, HoldsValuesFromTheWriteUntilTheRemoval) {
  Write rehearsal = ToClaim("rehearsed");
  rehearsal.dry_run = true;
  const auto results = CommitBatch({.writes = {rehearsal, ToClaim("a"), ToClaim("b")}}).value();
  EXPECT_EQ(ReasonOf(results[0]), "ok");
  EXPECT_EQ(ReasonOf(results[1]), "ok");
  EXPECT_EQ(ReasonOf(results[2]), "Invalid");

  Restart();
  EXPECT_EQ(ReasonOf(Commit(ToClaim("b"))), "Invalid");
  Must(Write::ToDelete(*results[1].object));
  EXPECT_EQ(ReasonOf(Commit(ToClaim("b"))), "ok");
}

TEST_F(ServicesTest, ARefusedCommitNeitherTakesNorReleases) {
  const ObjectPtr holder = Must(ToClaim("a"));
  const Write other = ToCreateService("c", "cluster_ip: '10.96.0.11' ports { port: 80 }");
  journal_->SetFault(MemoryJournal::Fault::kFull);
  EXPECT_FALSE(CommitBatch({.writes = {Write::ToDelete(*holder), ToClaim("b"), other}}).ok());
  journal_->SetFault(MemoryJournal::Fault::kNone);
  EXPECT_EQ(ReasonOf(Commit(ToClaim("b"))), "Invalid");
  EXPECT_EQ(ReasonOf(Commit(other)), "ok");
}

TEST_F(ServicesTest, RefusesValuesThatItCannotGive) {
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

TEST_F(ServicesTest, AnUpdateKeepsWhatWasAllocatedAndATypeChangeReleasesIt) {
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

TEST_F(ServicesTest, BuiltInObjectsAreMadeAgain) {
  for (const auto& [kind, name] :
       {std::pair(&kinds::kService, "kubernetes"), std::pair(&kinds::kServiceAccount, "default")}) {
    const ObjectPtr first = registry_->Get(kAdmin, *kind, {"default", name}).value();
    Must(Write::ToDelete(*first));
    ASSERT_TRUE(time_.RunUntil([&] { return Stored(first) != nullptr; }, absl::Seconds(1)));
    EXPECT_NE(Stored(first)->uid(), first->uid());
  }
}

using SecretsTest = RegistryFixture;

TEST_F(SecretsTest, ImmutableDataStaysButMetadataMayChange) {
  const ObjectPtr secret = Create(FromText<v1::Secret>(
      "metadata { name: 's' } immutable: true data { key: 'word' value: 'sesame' }"));
  for (const char* patch :
       {R"({"stringData": {"word": "x"}})", R"({"immutable": false})", R"({"type": "other"})"}) {
    EXPECT_EQ(ReasonOf(Commit(ToPatch(secret, patch))), "Invalid") << patch;
  }
  Must(
      ToPatch(secret, R"({"metadata": {"labels": {"a": "b"}}, "stringData": {"word": "sesame"}})"));
}

TEST_F(SecretsTest, NoComponentIsShownTheData) {
  const ObjectPtr secret = Create(FromText<v1::Secret>(R"(
      metadata { name: 's' finalizers: 'orphan' annotations { key: 'copy' value: 'sesame' } }
      data { key: 'word' value: 'sesame' })"));
  for (const auto role : {Identity::Role::kScheduler, Identity::Role::kAgent}) {
    EXPECT_EQ(ReasonOf(registry_->Get({.role = role}, kinds::kSecret, secret->key()).status()),
              "Forbidden");
  }

  const Identity manager{.role = Identity::Role::kControllerManager};
  const Selection all{.kind = &kinds::kSecret};
  const ObjectPtr outline = registry_->Get(manager, kinds::kSecret, secret->key()).value();
  auto edited = outline->As<v1::Secret>();
  edited.mutable_metadata()->clear_finalizers();
  for (const ObjectPtr& shown :
       {outline, registry_->List(manager, {.selection = all}).value().objects.at(0),
        Watch({.selections = {all}}, manager)->batches.at(0).events.at(0).object,
        Commit(Write::ToUpdate(edited), manager).object}) {
    ASSERT_NE(shown, nullptr);
    EXPECT_THAT(shown->bytes(), testing::Not(testing::HasSubstr("sesame")));
  }
  EXPECT_FALSE(Stored(secret)->HasFinalizer("orphan"));
  EXPECT_EQ(Stored(secret)->Annotation("copy"), "sesame");
  EXPECT_EQ(Stored(secret)->As<v1::Secret>().data().at("word"), "sesame");
}

}  // namespace
}  // namespace pinnace::api_server
