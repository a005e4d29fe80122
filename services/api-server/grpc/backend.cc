#include "services/api-server/grpc/backend.h"

#include <utility>
#include <vector>

namespace pinnace::api_server {

void TryCommit(Backend backend, const ServerCall& call, WriteBatch batch,
               Reply<std::vector<WriteResult>> reply) {
  auto dispatch =
      [call, reply = std::move(reply)](absl::StatusOr<std::vector<WriteResult>> results) mutable {
        call.Dispatch([reply = std::move(reply), results = std::move(results)]() mutable {
          reply(std::move(results));
        });
      };
  backend.core.Post([backend, caller = call.caller(), batch = std::move(batch),
                     dispatch = std::move(dispatch)]() mutable {
    backend.registry.Commit(*caller, std::move(batch), std::move(dispatch));
  });
}

void Commit(Backend backend, const ServerCall& call, WriteBatch batch, OnResults on_results) {
  TryCommit(backend, call, std::move(batch),
            [call, on_results = std::move(on_results)](
                absl::StatusOr<std::vector<WriteResult>> results) mutable {
              if (results.ok()) {
                on_results(*std::move(results));
              } else {
                call.Finish(results.status());
              }
            });
}

void WithCatalog(Backend backend, const ServerCall& call, ServeWithCatalog serve) {
  if (backend.registry.loaded()) {
    serve(backend.registry.catalog());
    return;
  }
  // An empty batch has the registry say why it does not serve, or shows that it does by now.
  Commit(backend, call, WriteBatch(),
         [backend, serve = std::move(serve)](const std::vector<WriteResult>&) mutable {
           serve(backend.registry.catalog());
         });
}

}  // namespace pinnace::api_server
