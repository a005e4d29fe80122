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
#include "services/api-server/relay/workload_explainer.h"

namespace pinnace::api_server {

class AgentRelay;

// What the gRPC methods are served from. It holds only references, so pass it by value.
struct Backend {
  Executor& core;
  Registry& registry;    // To be touched only on `core`, except for catalog() and loaded().
  Executor& worker;      // Runs the work that would hold up other calls.
  Executor& rehearsals;  // Compiles and runs the CEL rules of the definitions in an Apply.
  SchedulerRelay& scheduler;

  WorkloadExplainer explainer() const {
    return {.core = core, .registry = registry, .worker = worker, .scheduler = scheduler};
  }
};

// Serves `method` to authenticated callers. Parses the first request as a `Request`, and runs
// `handler(call, request)` on the server's thread.
template <typename Request, typename Handler>
void OnParsedRequest(Server& server, const std::string& method, Handler handler) {
  server.OnRequest(
      method, Server::Access::kAuthenticated,
      [handler](const ServerCall& call, const std::string& bytes) {
        Request request;
        if (!request.ParseFromString(bytes)) {
          call.Finish(BadRequestError(
              "the request is not this method's message, or has a string that is not UTF-8"));
          return;
        }
        handler(call, std::move(request));
      });
}

// Has the core commit `batch`, and runs `reply` on the server's thread.
void TryCommit(Backend backend, const ServerCall& call, WriteBatch batch,
               Reply<std::vector<WriteResult>> reply);

// Like TryCommit(), but if the batch fails as a whole, ends the call with that error instead.
using OnResults = absl::AnyInvocable<void(std::vector<WriteResult>)>;
void Commit(Backend backend, const ServerCall& call, WriteBatch batch, OnResults on_results);

// Runs `serve` on the server's thread, with the kinds that are served now. A registry that has not
// loaded its state lacks the custom kinds. The call then ends with Unavailable, so that its caller
// tries again, and does not conclude that its kind is gone.
using ServeWithCatalog = absl::AnyInvocable<void(const SharedCatalog&)>;
void WithCatalog(Backend backend, const ServerCall& call, ServeWithCatalog serve);

// Serves the Cluster service's method `name`, by running `handler(backend, call, catalog, request)`
// on the server's thread.
template <typename Request, typename Handler>
void AddClusterMethod(Server& server, Backend backend, absl::string_view name, Handler handler) {
  OnParsedRequest<Request>(
      server, ClusterMethod(name), [backend, handler](const ServerCall& call, Request request) {
        WithCatalog(backend, call,
                    [backend, handler, call,
                     request = std::move(request)](const SharedCatalog& catalog) mutable {
                      handler(backend, call, catalog, std::move(request));
                    });
      });
}

// Ends a unary call with `response`, or with its error.
template <typename Response>
void ReplyWithMessage(const ServerCall& call, const absl::StatusOr<Response>& response) {
  if (response.ok()) {
    call.Reply(response->SerializeAsString());
  } else {
    call.Finish(response.status());
  }
}

// Adds Cluster.Get, List and Watch.
void AddReadMethods(Server& server, Backend backend);
// Adds Cluster.Batch, and the methods that make a single write.
void AddWriteMethods(Server& server, Backend backend);
// Adds Cluster.Apply.
void AddApplyMethod(Server& server, Backend backend);
// Adds Cluster.DeleteCollection.
void AddDeleteCollectionMethod(Server& server, Backend backend);
// Adds Cluster.Wait.
void AddWaitMethod(Server& server, Backend backend);
// Adds Cluster.ExplainWorkload, and Scheduler.Explain, which is relayed to the scheduler.
void AddExplainMethods(Server& server, Backend backend);

// Adds the Faults service, which calls the agents of real nodes on `streams`.
void AddFaultMethods(Server& server, Backend backend, AgentRelay& relay, Executor& streams);
// Adds the Snapshots service.
void AddSnapshotMethods(Server& server, Backend backend);
// Adds the Certificates service, which signs with the CA's key in `credentials`.
void AddCertificateMethods(Server& server, Backend backend, const Credentials& credentials);

}  // namespace pinnace::api_server
