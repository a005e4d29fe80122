#include "services/api-server/grpc/grpc_front.h"

#include <future>

#include <gmock/gmock.h>

#include "libs/base/event_loop.h"
#include "libs/kinds/built_in.h"
#include "libs/object/errors.h"
#include "libs/object/wire.h"
#include "libs/rpc/cluster_wire.h"
#include "libs/rpc/grpc_client.h"
#include "services/api-server/journal/memory_journal.h"
#include "services/api-server/relay/registry_relay.h"
#include "tests/support/builders.h"
#include "tests/support/status_matchers.h"

namespace pinnace::api_server {
namespace {

using absl::StatusCode;
using test::FailsWith;
using test::IsOk;
using test::MakePod;
using testing::ElementsAre;
using testing::HasSubstr;
using Role = Identity::Role;

// A real server and a real client on loopback. The registry and the client's callbacks share the
// test's thread.
class GrpcFrontTest : public testing::Test {
 protected:
  GrpcFrontTest() {
    registry_.OnReadyChange([this] {
      if (registry_.ready()) loop_.Stop();
    });
    loop_.Run();
    const KeyPair own = *IssueCertificate(authority_, {Role::kApiServer, "s"}, {"127.0.0.1"});
    const Credentials credentials{authority_.certificate, own, "secret"};
    relay_.emplace(loop_, registry_, credentials);
    front_.emplace(loop_.environment(), registry_, *relay_, credentials);
    admin_ = {absl::StrCat("127.0.0.1:", *front_->Start("127.0.0.1:0")),
              {.ca = authority_.certificate, .token = "secret"}};
    client_.emplace(loop_, admin_);
  }

  template <typename T>
  absl::StatusOr<T> Await(absl::FunctionRef<void(Reply<T>)> call) {
    absl::StatusOr<T> result;
    call([&](absl::StatusOr<T> reply) {
      loop_.Post([&, reply = std::move(reply)] {
        result = reply;
        loop_.Stop();
      });
    });
    loop_.Run();
    return result;
  }

  absl::StatusOr<std::vector<WriteResult>> Commit(WriteBatch batch) {
    return Await<std::vector<WriteResult>>(
        [&](auto reply) { client_->Commit(std::move(batch), std::move(reply)); });
  }

  absl::StatusOr<ObjectPtr> GetPod(const std::string& name) {
    return Await<ObjectPtr>(
        [&](auto reply) { client_->Get(kinds::kPod, {"", name}, std::move(reply)); });
  }

  // Calls a method of the Cluster service as a user's own client would.
  absl::StatusOr<std::string> Call(absl::string_view method, const Message& request) {
    Channel channel(admin_);
    return Await<std::string>([&](auto reply) {
      channel.Call(ClusterMethod(method), request.SerializeAsString(), std::move(reply));
    });
  }

  absl::StatusOr<std::string> Apply(const std::string& manifest) {
    twin::ApplyRequest request;
    request.set_manifest(manifest);
    return Call("Apply", request);
  }

  Handle WatchPods(std::optional<Revision> after) {
    return client_->Watch({.selections = {{&kinds::kPod}}, .after = after},
                          {.on_batch =
                               [this](const WatchBatch& batch) {
                                 batches_.push_back(batch);
                                 for (const WatchEvent& event : batch.events) {
                                   seen_.emplace_back(event.object->name());
                                 }
                                 if (batch.revision >= awaited_) loop_.Stop();
                               },
                           .on_end =
                               [this](absl::Status status) {
                                 end_ = std::move(status);
                                 loop_.Stop();
                               }});
  }

  EventLoop loop_;
  MemoryDisk disk_;
  MemoryJournal journal_{loop_.environment(), disk_, absl::ZeroDuration()};
  Registry registry_{loop_.environment(), journal_, {.node_grace = absl::Milliseconds(1500)}};
  const KeyPair authority_ = *MakeAuthority();
  std::optional<RegistryRelay> relay_;
  std::optional<GrpcFront> front_;
  ChannelOptions admin_;
  std::optional<GrpcClient> client_;

  Revision awaited_ = 1;  // The loop stops when a watch reaches this revision, or ends.
  std::vector<WatchBatch> batches_;
  std::vector<std::string> seen_;
  absl::Status end_;
};

TEST_F(GrpcFrontTest, EachWriteOfABatchHasItsOwnResult) {
  const auto results = Commit({{Write::ToCreate(MakePod("a")), Write::ToCreate(MakePod("a")),
                                Write::ToCreate(MakePod("Not_A_Name"))}});
  ASSERT_THAT(results, IsOk());
  EXPECT_EQ(results->at(0).effect, WriteResult::Effect::kCreated);
  EXPECT_EQ(results->at(0).object->bytes(), GetPod("a").value()->bytes());
  EXPECT_EQ(results->at(1).status, AlreadyExistsError(kinds::kPod, "a"));
  EXPECT_EQ(DetailsOf(results->at(2).status).causes.at(0).field, "metadata.name");
  EXPECT_EQ(GetPod("b").status(), NotFoundError(kinds::kPod, "b"));
}

TEST_F(GrpcFrontTest, ACertificateLimitsItsHolderToItsRole) {
  const KeyPair agent = *IssueCertificate(authority_, {Role::kAgent, "agent", {"mine"}});
  client_.emplace(loop_, ChannelOptions{admin_.address, {authority_.certificate, agent}});
  const auto results =
      Commit({{Write::ToCreate(test::MakeNode("mine")), Write::ToCreate(test::MakeNode("other"))}});
  EXPECT_THAT(results.value().at(0).status, IsOk());
  EXPECT_THAT(results.value().at(1).status, FailsWith(StatusCode::kPermissionDenied, ""));

  client_.emplace(loop_, ChannelOptions{admin_.address, {authority_.certificate}});
  EXPECT_THAT(GetPod("a"), FailsWith(StatusCode::kUnauthenticated, ""));
}

twin::WaitRequest WaitForDeletionOf(const std::string& pod) {
  twin::WaitRequest request;
  request.set_kind("pods");
  request.set_name(pod);
  request.set_deletion(true);
  request.mutable_timeout()->set_seconds(3600);
  return request;
}

TEST_F(GrpcFrontTest, AWaitSeesADeletionThatANamesakeFollowsAtOnce) {
  ObjectPtr pod = Commit({{Write::ToCreate(MakePod("a"))}}).value().at(0).object;
  std::optional<absl::StatusOr<std::string>> reply;
  Channel channel(admin_);
  channel.Call(ClusterMethod("Wait"), WaitForDeletionOf("a").SerializeAsString(),
               [&](const absl::StatusOr<std::string>& bytes) {
                 loop_.Post([&reply, bytes] { reply = bytes; });
               });
  // The pod is missing only within each commit, whenever the wait begins to watch.
  while (!reply) {
    pod = Commit({{Write::ToDelete(*pod), Write::ToCreate(MakePod("a"))}}).value().at(1).object;
  }
  ASSERT_THAT(*reply, IsOk());
  EXPECT_EQ(Object::Parsed<twin::WaitResponse>(**reply).count(), 1);
}

TEST_F(GrpcFrontTest, AWaitEndsWithItsServer) {
  ASSERT_THAT(Commit({{Write::ToCreate(MakePod("a"))}}), IsOk());
  Channel channel(admin_);
  std::promise<absl::Status> outcome;
  channel.Call(
      ClusterMethod("Wait"), WaitForDeletionOf("a").SerializeAsString(),
      [&](const absl::StatusOr<std::string>& reply) { outcome.set_value(reply.status()); });
  const absl::StatusOr<std::string> later_wait = Await<std::string>([&](auto reply) {
    channel.Call(ClusterMethod("Wait"), WaitForDeletionOf("absent").SerializeAsString(),
                 std::move(reply));
  });
  ASSERT_THAT(later_wait, IsOk());
  front_.reset();
  EXPECT_FALSE(outcome.get_future().get().ok());
}

TEST_F(GrpcFrontTest, AStaleFenceFailsTheWholeBatch) {
  EXPECT_THAT(Commit({.writes = {Write::ToCreate(MakePod("a"))}, .fence = Fence{"scheduler", 7}}),
              FailsWith(StatusCode::kFailedPrecondition, ""));
}

TEST_F(GrpcFrontTest, AWatchResumesWithNoGapOrRepeat) {
  ASSERT_THAT(Commit({{Write::ToCreate(MakePod("a"))}}), IsOk());
  Handle watch = WatchPods(std::nullopt);
  loop_.Run();
  EXPECT_EQ(batches_.at(0).cluster->node_grace, absl::Milliseconds(1500));
  watch.Cancel();

  awaited_ = Commit({{Write::ToCreate(MakePod("b"))}}).value().at(0).revision;
  watch = WatchPods(batches_.back().revision);
  loop_.Run();
  EXPECT_THAT(seen_, ElementsAre("a", "b"));

  watch = WatchPods(awaited_ + 100);
  loop_.Run();
  EXPECT_THAT(end_, FailsWith(StatusCode::kOutOfRange, ""));
}

TEST_F(GrpcFrontTest, ManyObjectsTravelInParts) {
  constexpr size_t kPods = 2200;
  WriteBatch batch{.return_objects = false};
  for (size_t i = 0; i < kPods; ++i) {
    v1::Pod pod = MakePod(absl::StrCat("pod-", i));
    const size_t padding_bytes = i < kPods / 2 ? 0 : 4000;
    (*pod.mutable_metadata()->mutable_annotations())["padding"].assign(padding_bytes, 'x');
    batch.writes.push_back(Write::ToCreate(pod));
  }
  const std::vector<WriteResult> results = Commit(std::move(batch)).value();
  ASSERT_EQ(results.size(), kPods);
  EXPECT_EQ(results.back().name, "pod-2199");

  ListRequest request{.selection = {&kinds::kPod}};
  size_t listed = 0;
  do {
    const std::string reply = Call("List", ToTwin(request)).value();
    EXPECT_LT(reply.size(), 1 << 20);
    const ListPage page = FromTwin(Object::Parsed<twin::ListResponse>(reply)).value();
    listed += page.objects.size();
    request.continue_token = page.continue_token;
  } while (!request.continue_token.empty());
  EXPECT_EQ(listed, kPods);

  const Handle watch = WatchPods(std::nullopt);
  loop_.Run();
  EXPECT_EQ(seen_.size(), kPods);
  EXPECT_GT(batches_.size(), 4);
}

TEST_F(GrpcFrontTest, ASingleWriteFailsItsCall) {
  EXPECT_EQ(Call("Scale", test::FromText<twin::ScaleRequest>("kind: 'rs' name: 'a' replicas: 1"))
                .status(),
            NotFoundError(kinds::kReplicaSet, "a"));
}

constexpr char kNamespaceAndPod[] = R"(apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: v1
kind: Pod
metadata: {name: web, namespace: shop}
spec:
  containers: [{name: app, image: app, resources: {limits: {cpu: 1}}}]
)";

TEST_F(GrpcFrontTest, AppliesAManifestAndReturnsJson) {
  ASSERT_THAT(Apply(kNamespaceAndPod), IsOk());
  const std::string reply =
      Call("Get", test::FromText<twin::GetRequest>(
                      "kind: 'po' namespace: 'shop' name: 'web' as_json: true"))
          .value();
  const std::string json(wire::Bytes(reply, {1, 1000}));
  EXPECT_THAT(json, HasSubstr(R"("limits":{"cpu":"1"})"));
  EXPECT_THAT(json, HasSubstr(R"("manager":"grpc")"));
}

TEST_F(GrpcFrontTest, AKindIsNotTakenForGoneWhileTheStateIsNotLoaded) {
  const auto request = test::FromText<twin::ListRequest>("kind: 'widgets.example.com'");
  EXPECT_THAT(Call("List", request), FailsWith(StatusCode::kNotFound, "widgets.example.com"));

  journal_.SetFault(MemoryJournal::Fault::kOffline);
  ASSERT_THAT(Commit({.writes = {Write::ToCreate(MakePod("a"))}}),
              FailsWith(StatusCode::kUnavailable, ""));
  EXPECT_THAT(Call("List", request), FailsWith(StatusCode::kUnavailable, ""));
}

TEST_F(GrpcFrontTest, OneInvalidObjectStopsAWholeManifest) {
  EXPECT_THAT(Apply(absl::StrCat(kNamespaceAndPod,
                                 "---\n{apiVersion: v1, kind: Pod, metadata: {name: empty}}")),
              FailsWith(StatusCode::kInvalidArgument, "nothing was applied; manifest:11"));
  EXPECT_EQ(disk_.Find(kinds::kNamespace, {"", "shop"}), nullptr);
  EXPECT_THAT(Apply("# nothing"), FailsWith(StatusCode::kInvalidArgument, "no object"));
}

}  // namespace
}  // namespace pinnace::api_server
