#include "libs/rpc/server.h"

#include <chrono>
#include <cstdint>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>
#include <grpc/grpc_security_constants.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include "libs/base/address.h"
#include "libs/base/open_files.h"
#include "libs/object/errors.h"
#include "libs/pki/authenticator.h"
#include "libs/rpc/acceptor.h"
#include "libs/rpc/completion_loop.h"
#include "libs/rpc/error_encoding.h"
#include "libs/rpc/grpc_support.h"

namespace pinnace {
namespace {

// A client notices a dead server with pings of its own. The server's pings only free what a
// vanished client held. Their timeout is long because a blocking gRPC client that is not reading
// answers every 5 s.
constexpr int kServerPingAfterSilenceMs = 5'000;
constexpr int kServerPingTimeoutMs = 10'000;
constexpr int kHandshakeTimeoutMs = 10'000;
// How many new calls gRPC may hand over between two turns of the loop.
constexpr int kPendingAccepts = 8;

grpc::Status ToGrpc(const absl::Status& status) {
  if (status.ok()) return grpc::Status::OK;
  const Trailers trailers = ToTrailers(status);
  return {static_cast<grpc::StatusCode>(status.code()), trailers.message, trailers.details};
}

absl::string_view View(grpc::string_ref text) { return {text.data(), text.size()}; }

absl::Status TooManyStreamsError() {
  return ApiError(
      absl::StatusCode::kResourceExhausted,
      absl::StrCat("the server takes ", ConnectionsPerListener(),
                   " gRPC connections, and nine tenths of them have a call open; share one channel "
                   "between calls, or raise the server's limit on open files"),
      {.reason = "TooManyRequests", .http_code = 429});
}

absl::StatusOr<Authenticator::Caller> Authenticate(const grpc::ServerContext& context,
                                                   Authenticator& authenticator) {
  const auto& headers = context.client_metadata();
  if (const auto header = headers.find("authorization"); header != headers.end()) {
    return authenticator.ByToken(View(header->second));
  }
  const std::vector<grpc::string_ref> certificates =
      context.auth_context()->FindPropertyValues(GRPC_X509_PEM_CERT_PROPERTY_NAME);
  if (!certificates.empty()) return authenticator.ByCertificate(View(certificates.front()));
  return absl::UnauthenticatedError(
      "this call needs the header \"authorization: Bearer TOKEN\" or a client certificate");
}

}  // namespace

// The state of one call, which belongs to the server's thread. Only pending operations own it, so a
// handler that keeps a ServerCall keeps no gRPC object alive.
struct ServerCall::State : std::enable_shared_from_this<State> {
  explicit State(std::shared_ptr<CompletionLoop> its_loop) : loop(std::move(its_loop)) {}

  void* Tag(CompletionLoop::Completion completion) {
    return loop->Tag([self = shared_from_this(),
                      completion = std::move(completion)](bool ok) mutable { completion(ok); });
  }

  void Finish(absl::Status status) {
    if (writing) {
      finish_after_write = std::move(status);
      return;
    }
    if (finished) return;
    finished = true;
    stream.Finish(ToGrpc(status), Tag([](bool) {}));
  }

  const std::shared_ptr<CompletionLoop> loop;
  grpc::GenericServerContext context;
  grpc::GenericServerAsyncReaderWriter stream{&context};
  grpc::ByteBuffer incoming;
  bool writing = false;
  // The status of a Finish() that waits for the write in progress.
  std::optional<absl::Status> finish_after_write;
  bool finished = false;  // Once this is set, no more operations may start.
  bool ended = false;     // Whether gRPC has said that the call is over.
  // Keeps the connection from being closed to make room. A user's call that could not get a hold
  // may still be answered, but may not stream.
  Handle hold;
  bool may_stream = true;
  Task on_end;
  Task on_reply;  // Records how long a unary call took.
};

ServerCall::ServerCall(const std::shared_ptr<State>& state, std::shared_ptr<const Identity> caller)
    : loop_(state->loop), state_(state), caller_(std::move(caller)) {}

void ServerCall::Dispatch(Task task) const { loop_->Dispatch(std::move(task)); }

void ServerCall::WithState(absl::AnyInvocable<void(State&)> action) const {
  Dispatch([weak = state_, action = std::move(action)]() mutable {
    if (const std::shared_ptr<State> state = weak.lock(); state && !state->finished) action(*state);
  });
}

void ServerCall::Read(absl::AnyInvocable<void(std::optional<std::string>)> on_read) const {
  WithState([on_read = std::move(on_read)](State& state) mutable {
    auto on_done = [&state, on_read = std::move(on_read)](bool received) mutable {
      if (!received) {
        on_read(std::nullopt);
        return;
      }
      std::string message = FromBuffer(state.incoming);
      state.incoming.Clear();
      on_read(std::move(message));
    };
    state.stream.Read(&state.incoming, state.Tag(std::move(on_done)));
  });
}

void ServerCall::Write(std::string message, Task on_written) const {
  WithState(
      [message = std::move(message), on_written = std::move(on_written)](State& state) mutable {
        if (!state.may_stream) {
          state.Finish(TooManyStreamsError());
          return;
        }
        auto on_done = [&state, on_written = std::move(on_written)](bool written) mutable {
          state.writing = false;
          if (state.finish_after_write) {
            state.Finish(*std::move(state.finish_after_write));
            return;
          }
          if (written) on_written();
        };
        state.writing = true;
        state.stream.Write(ToBuffer(std::move(message)), state.Tag(std::move(on_done)));
      });
}

void ServerCall::Finish(absl::Status status) const {
  WithState([status = std::move(status)](State& state) { state.Finish(status); });
}

void ServerCall::Reply(absl::StatusOr<std::string> response) const {
  if (!response.ok()) {
    Finish(response.status());
    return;
  }
  WithState([message = *std::move(response)](State& state) mutable {
    state.finished = true;
    state.on_reply();
    state.stream.WriteAndFinish(ToBuffer(std::move(message)), {}, grpc::Status::OK,
                                state.Tag([](bool) {}));
  });
}

void ServerCall::OnEnd(Task task) const {
  Dispatch([weak = state_, task = std::move(task)]() mutable {
    const std::shared_ptr<State> state = weak.lock();
    if (state == nullptr || state->ended) {
      task();
      return;
    }
    state->on_end = std::move(task);
  });
}

class Server::Listener {
 public:
  struct Method {
    Access access;
    std::function<void(ServerCall)> handler;
    Metrics::Histogram observe_duration;  // Null until the method's first reply.
  };

  Listener(Credentials credentials, Metrics& metrics)
      : credentials_(std::move(credentials)),
        metrics_(metrics),
        authenticator_(credentials_.token) {}

  ~Listener() {
    acceptor_.reset();
    if (server_ != nullptr) server_->Shutdown(std::chrono::system_clock::now());
    if (loop_ != nullptr) loop_->Stop();
  }

  void Add(const std::string& name, Method method) { methods_[name] = std::move(method); }

  absl::StatusOr<int> Start(const TcpAddress& address) {
    grpc::SslServerCredentialsOptions tls(GRPC_SSL_REQUEST_CLIENT_CERTIFICATE_AND_VERIFY);
    tls.pem_root_certs = credentials_.ca;
    tls.pem_key_cert_pairs.push_back({credentials_.own.key, credentials_.own.certificate});

    grpc::ServerBuilder builder;
    external_acceptor_ = builder.experimental().AddExternalConnectionAcceptor(
        grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD,
        grpc::SslServerCredentials(tls));
    builder.RegisterAsyncGenericService(&service_);
    builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
    builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, kHandshakeTimeoutMs);
    builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kServerPingAfterSilenceMs);
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kServerPingTimeoutMs);
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);  // Clients may ping at will.
    std::unique_ptr<grpc::ServerCompletionQueue> queue = builder.AddCompletionQueue();
    queue_ = queue.get();
    server_ = builder.BuildAndStart();
    loop_ = std::make_shared<CompletionLoop>(std::move(queue));
    if (server_ == nullptr) {
      return absl::InvalidArgumentError("cannot use the credentials for TLS; make them again");
    }
    loop_->Dispatch([this] {
      for (int i = 0; i < kPendingAccepts; ++i) Accept();
    });
    acceptor_.emplace(connections_, metrics_, [this](int descriptor) {
      grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection;
      connection.fd = descriptor;
      external_acceptor_->HandleNewConnection(&connection);
    });
    return acceptor_->Start(address);
  }

 private:
  // Asks gRPC for one more call.
  void Accept() {
    const auto state = std::make_shared<ServerCall::State>(loop_);
    void* ended = loop_->Tag([state](bool) {
      state->finished = true;
      state->ended = true;
      state->hold.Cancel();
      Task on_end = std::exchange(state->on_end, nullptr);
      if (on_end) on_end();
    });
    state->context.AsyncNotifyWhenDone(ended);
    service_.RequestCall(&state->context, &state->stream, queue_, queue_,
                         loop_->Tag([this, state, ended](bool accepted) {
                           if (!accepted) {
                             loop_->Discard(ended);
                             return;
                           }
                           Accept();
                           DispatchCall(state);
                         }));
  }

  void DispatchCall(const std::shared_ptr<ServerCall::State>& state) {
    const std::string& name = state->context.method();
    const auto method = methods_.find(name);
    if (method == methods_.end()) {
      state->Finish(
          absl::UnimplementedError(absl::StrCat("there is no method ", absl::CHexEscape(name))));
      return;
    }
    absl::StatusOr<Authenticator::Caller> caller =
        method->second.access == Access::kAnyone ? std::make_shared<const Identity>()
                                                 : Authenticate(state->context, authenticator_);
    if (!caller.ok()) {
      state->Finish(caller.status());
      return;
    }
    if (method->second.access == Access::kAuthenticated) HoldConnection(*state, **caller);
    state->on_reply = [this, method, start = absl::Now()] {
      Metrics::Histogram& observe_duration = method->second.observe_duration;
      if (!observe_duration) {
        observe_duration = metrics_.NewHistogram({"grpc_request_duration_seconds",
                                                  "Serving a unary gRPC call that succeeded.",
                                                  {{"method", method->first.substr(1)}}});
      }
      observe_duration(absl::Now() - start);
    };
    method->second.handler(ServerCall(state, *std::move(caller)));
  }

  void HoldConnection(ServerCall::State& state, const Identity& caller) {
    if (state.ended) return;
    const bool is_user = caller.role == Identity::Role::kAdmin;
    std::optional<Handle> hold = connections_.Hold(
        GrpcAcceptor::PeerName(state.context.peer()),
        is_user ? ConnectionTable::Caller::kUser : ConnectionTable::Caller::kComponent);
    state.may_stream = hold.has_value();
    if (hold) state.hold = *std::move(hold);
  }

  const Credentials credentials_;
  Metrics& metrics_;
  Authenticator authenticator_;
  absl::flat_hash_map<std::string, Method> methods_;
  ConnectionTable connections_;
  grpc::AsyncGenericService service_;
  std::shared_ptr<CompletionLoop> loop_;
  grpc::ServerCompletionQueue* queue_ = nullptr;
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> external_acceptor_;
  std::optional<GrpcAcceptor> acceptor_;
};

Server::Server(Credentials credentials, Metrics& metrics) {
  PrepareGrpc();
  listener_ = std::make_unique<Listener>(std::move(credentials), metrics);
}

Server::~Server() = default;

void Server::OnCall(const std::string& method, Access access,
                    std::function<void(ServerCall)> handler) {
  listener_->Add(method, {access, std::move(handler)});
}

void Server::OnRequest(const std::string& method, Access access,
                       std::function<void(ServerCall, std::string)> handler) {
  OnCall(method, access, [handler = std::move(handler)](const ServerCall& call) {
    call.Read([&handler, call](std::optional<std::string> request) {
      if (!request) {
        call.Finish(absl::InvalidArgumentError("the call had no request"));
        return;
      }
      handler(call, *std::move(request));
    });
  });
}

absl::StatusOr<int> Server::Start(const std::string& address) {
  const std::optional<TcpAddress> parsed = TcpAddress::Parse(address);
  if (!parsed) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot listen on \"", address, "\": write HOST:PORT, as in 127.0.0.1:7443"));
  }
  return listener_->Start(*parsed);
}

}  // namespace pinnace
