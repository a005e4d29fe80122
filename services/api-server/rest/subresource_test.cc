// A subresource that the built-in catalog lacks is served by the whole REST front, from one row and
// one function.

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <absl/strings/str_split.h>

#include "libs/base/event_loop.h"
#include "services/api-server/registry/made_up_subresource_fixture.h"
#include "services/api-server/relay/registry_relay.h"
#include "services/api-server/rest/rest_front.h"

namespace pinnace::api_server {
namespace {

using testing::HasSubstr;
using testing::Not;

// Keeps the response to a request that is answered in one piece.
class KeptExchange final : public HttpExchange {
 public:
  const std::optional<HttpResponse>& response() const { return response_; }

  void Respond(HttpResponse response) override { response_ = std::move(response); }
  void Start(HttpResponse /*response*/) override {}
  void Write(std::string /*chunk*/, Task /*on_sent*/) override {}
  void Finish() override {}
  void Abort() override {}
  void TakeOver() override {}
  void Read(absl::AnyInvocable<void(std::string)> /*on_read*/) override {}
  void OnGone(Task /*handler*/) override {}

 private:
  std::optional<HttpResponse> response_;
};

class RestSubresourceTest : public MadeUpSubresourceFixture {
 protected:
  static constexpr char kRenamePath[] = "api/v1/namespaces/default/pods/web/rename";

  // Sends a request as the administrator, and runs the core's tasks and then the HTTP loop, which
  // answers it.
  HttpResponse Ask(const std::string& method, absl::string_view path,
                   const std::string& body = "") {
    const char* content_type =
        method == "PATCH" ? "application/merge-patch+json" : "application/json";
    const auto exchange = std::make_shared<KeptExchange>();
    front_.Handle({.method = method,
                   .path = absl::StrSplit(path, '/'),
                   .headers = {{"content-type", content_type}},
                   .body = body,
                   .caller = kAdmin},
                  exchange);
    time_.RunFor(absl::Seconds(1));
    front_loop_.Post([this] { front_loop_.Stop(); });
    front_loop_.Run();
    return exchange->response().value_or(HttpResponse{.code = 0});
  }

  std::string StoredHostname() { return Stored(pod_)->As<v1::Pod>().spec().hostname(); }

  const ObjectPtr pod_ = Create(test::MakePod("web"));
  EventLoop front_loop_;
  RegistryRelay relay_{time_.environment().executor, *registry_, Credentials()};
  RestFront front_{time_.environment(), front_loop_, *registry_, relay_, Credentials()};
};

TEST_F(RestSubresourceTest, IsReadUpdatedAndPatched) {
  EXPECT_THAT(Ask("GET", kRenamePath).body, HasSubstr(R"("kind":"Pod")"));

  const HttpResponse updated =
      Ask("PUT", kRenamePath, R"({"metadata": {"name": "web"}, "spec": {"hostname": "updated"}})");
  EXPECT_EQ(updated.code, 200) << updated.body;
  EXPECT_EQ(StoredHostname(), "updated");

  const HttpResponse patched =
      Ask("PATCH", kRenamePath, R"({"spec": {"hostname": "patched", "subdomain": "ignored"}})");
  EXPECT_EQ(patched.code, 200) << patched.body;
  EXPECT_THAT(patched.body, Not(HasSubstr("ignored")));
  EXPECT_EQ(StoredHostname(), "patched");

  EXPECT_EQ(Ask("PATCH", kRenamePath, R"({"spec": {"hostname": null}})").code, 422);
  EXPECT_EQ(Ask("DELETE", kRenamePath).code, 405);
}

TEST_F(RestSubresourceTest, IsNamedInManagedFields) {
  Write create = Write::ToCreate(test::MakePod("tracked"));
  create.field_manager = "creator";
  Write rename = ToPatch(Must(create), R"({"spec": {"hostname": "a"}})", kRename);
  rename.field_manager = "renamer";
  Must(rename);
  EXPECT_THAT(Ask("GET", "api/v1/namespaces/default/pods/tracked").body,
              HasSubstr(R"("subresource":"rename")"));
}

TEST_F(RestSubresourceTest, IsListedByDiscovery) {
  EXPECT_THAT(Ask("GET", "api/v1").body, HasSubstr(R"("name":"pods/rename")"));
}

}  // namespace
}  // namespace pinnace::api_server
