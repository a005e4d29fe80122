#include "libs/http/client.h"

#include <list>
#include <map>
#include <thread>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/base/event_loop.h"
#include "libs/base/worker_pool.h"
#include "libs/http/connection.h"
#include "libs/http/idle_connections.h"
#include "libs/http/tcp_transport.h"
#include "libs/http/trust.h"
#include "libs/http/url.h"

namespace pinnace::http {
namespace {

std::string PostBytes(const Url& url, absl::string_view body) {
  return absl::StrCat("POST ", url.target, " HTTP/1.1\r\nHost: ", url.authority,
                      "\r\nUser-Agent: pinnace\r\nAccept: application/json, */*"
                      "\r\nContent-Type: application/json\r\nContent-Length: ",
                      body.size(), "\r\n\r\n", body);
}

// A request in flight.
struct Call {
  Request request;
  OnResponse on_response;
  Url url;
  Timer deadline;
  std::unique_ptr<Connection> connection;

  // Returns what to dial, unless the route is a tunnel.
  const TcpAddress& Address() const {
    const auto* other = std::get_if<TcpAddress>(&request.route);
    return other == nullptr ? url.address : *other;
  }

  ConnectionKey Key() const {
    const auto* tunnel = std::get_if<Tunnel>(&request.route);
    return {.route = tunnel == nullptr ? Address().ToString() : "tunnel " + tunnel->name,
            .server_name = url.address.host,
            .ca_bundle = request.ca_bundle};
  }
};

}  // namespace

// The client's thread, and all that only its tasks touch.
class Client::Thread {
 public:
  ~Thread() { loop_.Stop(); }

  void Post(Request request, OnResponse on_response) {
    Call call = {.request = std::move(request), .on_response = std::move(on_response)};
    loop_.Post([this, call = std::move(call)]() mutable {
      Start(calls_.insert(calls_.end(), std::move(call)));
    });
  }

 private:
  using CallRef = std::list<Call>::iterator;

  void Start(CallRef call) {
    absl::StatusOr<Url> url = Url::Parse(call->request.url);
    if (!url.ok()) {
      Finish(call, url.status());
      return;
    }
    call->url = *std::move(url);
    call->deadline = loop_.RunAfter(call->request.timeout, [this, call] {
      const std::string timeout = absl::FormatDuration(call->request.timeout);
      Finish(call, absl::DeadlineExceededError(absl::StrCat(
                       "context deadline exceeded: no complete response in ", timeout)));
    });
    call->connection = idle_.Take(call->Key());
    if (call->connection == nullptr) {
      SendOnNewConnection(call);
    } else {
      SendOnIdleConnection(call);
    }
  }

  // The server may have closed an idle connection just as the request set out.
  void SendOnIdleConnection(CallRef call) {
    Send(call, [this, call](absl::StatusOr<Response> response) {
      if (call->connection->response_began()) {
        Finish(call, std::move(response));
      } else {
        SendOnNewConnection(call);
      }
    });
  }

  void SendOnNewConnection(CallRef call) {
    const absl::StatusOr<Trust> trust = TrustIn(call->request.ca_bundle);
    if (!trust.ok()) {
      Finish(call, trust.status());
      return;
    }
    const auto* tunnel = std::get_if<Tunnel>(&call->request.route);
    std::unique_ptr<Transport> transport =
        tunnel == nullptr ? DialTcp(loop_, resolvers_, call->Address()) : tunnel->open(loop_);
    call->connection =
        std::make_unique<Connection>(std::move(transport), *trust, call->url.address.host);
    Send(call,
         [this, call](absl::StatusOr<Response> response) { Finish(call, std::move(response)); });
  }

  static void Send(CallRef call, OnResponse on_response) {
    call->connection->RoundTrip(PostBytes(call->url, call->request.body),
                                call->request.max_response_bytes, std::move(on_response));
  }

  void Finish(CallRef call, absl::StatusOr<Response> response) {
    if (response.ok() && call->connection->reusable()) {
      idle_.Put(call->Key(), std::move(call->connection));
    }
    OnResponse on_response = std::move(call->on_response);
    calls_.erase(call);
    on_response(std::move(response));
  }

  absl::StatusOr<Trust> TrustIn(const std::string& ca_bundle) {
    constexpr size_t kMaxKeptBundles = 64;
    if (const auto kept = trusts_.find(ca_bundle); kept != trusts_.end()) return kept->second;
    absl::StatusOr<Trust> trust = LoadTrust(ca_bundle);
    if (!trust.ok()) return trust;
    if (trusts_.size() == kMaxKeptBundles) trusts_.clear();
    trusts_.emplace(ca_bundle, *trust);
    return trust;
  }

  EventLoop loop_;
  WorkerPool resolvers_;
  std::map<std::string, Trust> trusts_;  // By bundle, as parsing one is slow.
  IdleConnections idle_{loop_};
  std::list<Call> calls_;
  std::jthread thread_{[this] { loop_.Run(); }};  // The last member, so that it ends first.
};

Client::Client() = default;
Client::~Client() = default;

void Client::Post(Request request, OnResponse on_response) {
  std::call_once(started_, [this] { thread_ = std::make_unique<Thread>(); });
  thread_->Post(std::move(request), std::move(on_response));
}

}  // namespace pinnace::http
