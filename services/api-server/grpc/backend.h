#pragma once

#include <string>
#include <utility>
#include <vector>

#include <absl/functional/any_invocable.h>
#include <absl/strings/string_view.h>

#include "libs/base/executor.h"
#include "libs/catalog/catalog.h"
#include "libs/object/errors.h"
#include "libs/rpc/cluster_wire.h"
#include "libs/rpc/server.h"
#include "services/api-server/grpc/request_decoder.h"
#include "services/api-server/registry/registry.h"

namespace pinnace::api_server {

class AgentRelay;

// What the calls of the Cluster service are served from. Pass it by value.
struct Backend {
  Executor& core;
  Registry& registry;  // To be touched only on `core`.
  const Catalog& catalog;
  Executor& worker;  // For work that could hold up other calls.
};

// Serves `method` with `handler(call, first_request)`, on the server's thread.
template <typename Request, typename Handler>
void OnParsedRequest(Server& server, const std::string& method, Handler handler) {
  server.OnRequest(method, Server::Access::kAuthenticated,
                   [handler](const ServerCall& call, const std::string& bytes) {
                     Request request;
                     if (request.ParseFromString(bytes)) {
                       handler(call, std::move(request));
                       return;
                     }
                     call.Finish(
                         BadRequestError("the request is not this method's message, or "
                                         "has a string that is not UTF-8"));
                   });
}

// The same, for the Cluster service's method `name`.
template <typename Request, typename Handler>
void AddMethod(Server& server, absl::string_view name, Handler handler) {
  OnParsedRequest<Request>(server, ClusterMethod(name), std::move(handler));
}

// Returns the decoder for the writes of `call`. A user's writes are recorded in managedFields under
// the manager "grpc", unless they name another. Components are spared that cost.
inline RequestDecoder WriteDecoderFor(Backend backend, const ServerCall& call) {
  const bool is_user = call.caller()->role == Identity::Role::kAdmin;
  return RequestDecoder(backend.catalog, is_user ? "grpc" : "");
}

// Has the core commit `batch`, and runs `on_results` on the server's thread. If the batch fails as
// a whole, ends the call with that error instead.
using OnResults = absl::AnyInvocable<void(std::vector<WriteResult>)>;
void Commit(Backend backend, const ServerCall& call, WriteBatch batch, OnResults on_results);

// Get, List and Watch.
void AddReadMethods(Server& server, Backend backend);
// Batch, and the calls that make a single write.
void AddWriteMethods(Server& server, Backend backend);
void AddApplyMethod(Server& server, Backend backend);

// The Faults service. It calls the agents of real nodes on `streams`.
void AddFaultMethods(Server& server, Backend backend, AgentRelay& relay, Executor& streams);
void AddSnapshotMethods(Server& server, Backend backend);
void AddCertificateMethods(Server& server, Backend backend, const Credentials& credentials);
void AddExplainMethod(Server& server, Backend backend, const Credentials& credentials);

}  // namespace pinnace::api_server
