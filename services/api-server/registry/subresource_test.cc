// A subresource that the built-in catalog lacks, served from one row and one function.

#include <string>
#include <utility>
#include <vector>

#include "services/api-server/auth/permissions.h"
#include "services/api-server/registry/made_up_subresource_fixture.h"

namespace pinnace::api_server {
namespace {

using absl::StatusCode;
using test::FailsWith;
using test::MakeNode;
using test::MakePod;

class SubresourceTest : public MadeUpSubresourceFixture {
 protected:
  const ObjectPtr pod_ = Create(MakePod("web"));
};

TEST_F(SubresourceTest, EachWayOfWritingChangesOnlyWhatTheFunctionCopies) {
  auto body = pod_->As<v1::Pod>();
  test::MergeText(R"(metadata { labels { key: "a" value: "b" } }
                     spec { hostname: "updated" subdomain: "ignored" })",
                  body);
  Write apply = To(pod_, Write::Apply{R"({"apiVersion": "v1", "kind": "Pod",
      "metadata": {"name": "web", "labels": {"a": "b"}},
      "spec": {"hostname": "applied", "subdomain": "ignored"}})",
                                      /*force=*/true, kRename});
  apply.field_manager = "user";
  const struct {
    Write write;
    std::string want_hostname;
  } cases[] = {
      {Write::ToUpdate(body, kRename), "updated"},
      {ToPatch(pod_, R"({"spec": {"hostname": "patched", "subdomain": "ignored"}})", kRename),
       "patched"},
      {apply, "applied"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.want_hostname);
    const int64_t generation = Stored(pod_)->generation();
    const ObjectPtr written = Must(c.write);
    ASSERT_NE(written, nullptr);
    const auto pod = written->As<v1::Pod>();
    EXPECT_EQ(pod.spec().hostname(), c.want_hostname);
    EXPECT_EQ(pod.spec().subdomain(), "");
    EXPECT_TRUE(pod.metadata().labels().empty());
    EXPECT_EQ(written->generation(), generation + 1);
  }
}

TEST_F(SubresourceTest, RefusesWhatTheFunctionTheKindOrThePreconditionsRefuse) {
  const ObjectPtr node = Create(MakeNode("n"));
  const std::string rename = R"({"spec": {"hostname": "a"}})";
  const struct {
    Write write;
    StatusCode want_code;
    std::string want_message;
  } cases[] = {
      {ToPatch(pod_, "{}", kRename), StatusCode::kInvalidArgument, "spec.hostname: Required"},
      {ToPatch(pod_, R"({"spec": {"hostname": "A_"}})", kRename), StatusCode::kInvalidArgument,
       "spec.hostname: Invalid"},
      {ToPatch(pod_, R"({"metadata": {"resourceVersion": "1"}, "spec": {"hostname": "a"}})",
               kRename),
       StatusCode::kAborted, "has been modified"},
      {ToPatch(pod_, rename), StatusCode::kInvalidArgument, "pod updates may not change"},
      {ToPatch(node, "{}", kRename), StatusCode::kInvalidArgument,
       "nodes have no rename subresource"},
      {ToPatch(pod_, rename, Subresource("log")), StatusCode::kInvalidArgument,
       "pods have no log subresource"},
      {ToPatch(pod_, rename, Subresource::kBinding), StatusCode::kInvalidArgument,
       "pods have no binding subresource"},
  };
  for (const auto& c : cases) {
    EXPECT_THAT(Commit(c.write).status, FailsWith(c.want_code, c.want_message));
  }
}

TEST_F(SubresourceTest, AComponentMayReadItButNeedsAGrantToWriteIt) {
  const Identity manager{.role = Identity::Role::kControllerManager};
  EXPECT_THAT(Commit(ToPatch(pod_, R"({"spec": {"hostname": "a"}})", kRename), manager).status,
              FailsWith(StatusCode::kPermissionDenied, "cannot update the rename of"));

  std::vector<std::vector<std::string>> verbs;
  for (const Permission& permission : PermissionsOf(manager, *registry_->catalog())) {
    if (permission.subresource == kRename.name()) verbs.push_back(permission.verbs);
  }
  EXPECT_THAT(verbs, testing::ElementsAre(testing::ElementsAre("get")));
}

using CatalogOptionTest = RegistryFixture;

TEST_F(CatalogOptionTest, AKindThatTheCatalogLacksIsNotServedAndStaysInStorage) {
  const ObjectPtr node = Create(MakeNode("n"));
  std::vector<KindVersion> versions;
  for (const KindVersion& served : BuiltInCatalog().built_in_versions()) {
    if (&served.kind != &kinds::kNode) versions.push_back(served);
  }
  const Catalog without_nodes(std::move(versions));

  Restart({.catalog = &without_nodes});
  EXPECT_EQ(Stored(node), nullptr);
  EXPECT_EQ(ReasonOf(Commit(Write::ToCreate(MakeNode("other")))), "NotFound");
  EXPECT_EQ(ReasonOf(registry_->List(kAdmin, {{&kinds::kNode}}).status()), "NotFound");
  EXPECT_EQ(ReasonOf(Watch({{{&kinds::kNode}}})->end), "NotFound");

  Restart();
  EXPECT_NE(Stored(node), nullptr);
}

}  // namespace
}  // namespace pinnace::api_server
