#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "libs/rpc/write_wire.h"
#include "services/api-server/grpc/backend.h"
#include "services/api-server/grpc/batch_decoder.h"
#include "services/api-server/grpc/decoded_write.h"
#include "services/api-server/grpc/encoding.h"

namespace pinnace::api_server {
namespace {

// Runs `task` on the worker if it reads or writes JSON, and otherwise at once.
void RunWhereJsonBelongs(Backend backend, bool uses_json, Task task) {
  if (uses_json) {
    backend.worker.Post(std::move(task));
  } else {
    task();
  }
}

// Returns a BatchResponse, which for one result is also the response of any single write.
std::string EncodeWriteResults(const std::vector<WriteResult>& results,
                               const std::vector<ResultExtras>& extras) {
  twin::BatchResponse response = ToTwin(results);
  for (size_t i = 0; i < results.size(); ++i) {
    twin::WriteResult& out = *response.mutable_results(static_cast<int>(i));
    out.mutable_warnings()->Add(extras[i].warnings.begin(), extras[i].warnings.end());
    if (extras[i].as_json && results[i].object) out.set_object(WrapAsJson(*results[i].object));
  }
  return response.SerializeAsString();
}

// One call to Batch. It commits one part after another, each decoded by the catalog that the part
// before has left: see batch_decoder.h. The task or the commit that is under way owns it.
class BatchCall : public std::enable_shared_from_this<BatchCall> {
 public:
  BatchCall(Backend backend, ServerCall call, twin::BatchRequest request)
      : backend_(backend), call_(std::move(call)), decoder_(std::move(request), *call_.caller()) {}

  void CommitNextPart(SharedCatalog catalog) {
    RunWhereJsonBelongs(backend_, decoder_.uses_json(),
                        [self = shared_from_this(), catalog = std::move(catalog)] {
                          self->DecodeAndCommit(*catalog);
                        });
  }

 private:
  void DecodeAndCommit(const Catalog& catalog) {
    absl::StatusOr<BatchDecoder::Part> part = decoder_.NextPart(catalog);
    if (!part.ok()) {
      call_.Finish(part.status());
      return;
    }
    TryCommit(backend_, call_, std::move(part->batch),
              [self = shared_from_this(), extras = std::move(part->extras)](
                  absl::StatusOr<std::vector<WriteResult>> results) mutable {
                self->OnPartDone(std::move(extras), std::move(results));
              });
  }

  void OnPartDone(std::vector<ResultExtras> extras,
                  absl::StatusOr<std::vector<WriteResult>> results) {
    // Once a part has been written, the call must report its results, whatever befalls the rest.
    const bool is_first_part = results_.empty();
    if (!results.ok() && is_first_part) {
      call_.Finish(results.status());
      return;
    }
    AddResults(std::move(extras), std::move(results));
    if (!decoder_.done()) {
      CommitNextPart(backend_.registry.catalog());
      return;
    }
    RunWhereJsonBelongs(backend_, decoder_.uses_json(), [self = shared_from_this()] {
      self->call_.Reply(EncodeWriteResults(self->results_, self->extras_));
    });
  }

  void AddResults(std::vector<ResultExtras> part,
                  absl::StatusOr<std::vector<WriteResult>> results) {
    size_t next_result = 0;
    for (ResultExtras& extras : part) {
      if (!results.ok()) {
        results_.push_back({.status = results.status()});
      } else if (!extras.refusal.ok()) {
        results_.push_back({.status = extras.refusal});
      } else {
        results_.push_back(std::move((*results)[next_result++]));
      }
      extras_.push_back(std::move(extras));
    }
  }

  const Backend backend_;
  const ServerCall call_;
  BatchDecoder decoder_;
  // Each of these two has an entry for each write of the parts that are done.
  std::vector<WriteResult> results_;
  std::vector<ResultExtras> extras_;
};

void ServeBatch(Backend backend, const ServerCall& call, const SharedCatalog& catalog,
                twin::BatchRequest request) {
  std::make_shared<BatchCall>(backend, call, std::move(request))->CommitNextPart(catalog);
}

// Commits the one write of a call. Unlike in a batch, the write's error becomes the call's.
void CommitSingleWrite(Backend backend, const ServerCall& call,
                       absl::StatusOr<DecodedWrite> decoded) {
  if (!decoded.ok()) {
    call.Finish(decoded.status());
    return;
  }
  WriteBatch batch;
  batch.writes.push_back(std::move(decoded->write));
  Commit(backend, call, std::move(batch),
         [backend, call, extras = std::move(decoded->extras)](std::vector<WriteResult> results) {
           if (!results.front().status.ok()) {
             call.Finish(results.front().status);
             return;
           }
           RunWhereJsonBelongs(backend, extras.as_json,
                               [call, extras, results = std::move(results)] {
                                 call.Reply(EncodeWriteResults(results, {extras}));
                               });
         });
}

void ServeSingleWrite(Backend backend, const ServerCall& call, const SharedCatalog& catalog,
                      twin::Write write) {
  const bool uses_json = UsesJson(write);
  RunWhereJsonBelongs(backend, uses_json, [backend, call, catalog, write = std::move(write)] {
    CommitSingleWrite(backend, call, DecodeWrite(write, *catalog, *call.caller()));
  });
}

// Serves the method `name`, whose request is what a write of a batch holds in `field`.
template <typename Request>
void AddSingleWriteMethod(Server& server, Backend backend, absl::string_view name,
                          Request* (twin::Write::*field)()) {
  AddClusterMethod<Request>(server, backend, name,
                            [field](Backend of_call, const ServerCall& call,
                                    const SharedCatalog& catalog, Request request) {
                              twin::Write write;
                              *std::invoke(field, write) = std::move(request);
                              ServeSingleWrite(of_call, call, catalog, std::move(write));
                            });
}

void ServeUpdateStatus(Backend backend, const ServerCall& call, const SharedCatalog& catalog,
                       twin::UpdateStatusRequest request) {
  twin::Write write;
  twin::UpdateRequest& update = *write.mutable_update();
  update.set_object(std::move(*request.mutable_object()));
  update.set_namespace_(request.namespace_());
  update.set_name(request.name());
  *update.mutable_options() = request.options();
  update.set_subresource(twin::SUBRESOURCE_STATUS);
  ServeSingleWrite(backend, call, catalog, std::move(write));
}

}  // namespace

void AddWriteMethods(Server& server, Backend backend) {
  AddSingleWriteMethod(server, backend, "Create", &twin::Write::mutable_create);
  AddSingleWriteMethod(server, backend, "Update", &twin::Write::mutable_update);
  AddSingleWriteMethod(server, backend, "Patch", &twin::Write::mutable_patch);
  AddSingleWriteMethod(server, backend, "Delete", &twin::Write::mutable_delete_);
  AddSingleWriteMethod(server, backend, "Scale", &twin::Write::mutable_scale);
  AddSingleWriteMethod(server, backend, "Bind", &twin::Write::mutable_bind);
  AddSingleWriteMethod(server, backend, "Evict", &twin::Write::mutable_evict);
  AddClusterMethod<twin::UpdateStatusRequest>(server, backend, "UpdateStatus", ServeUpdateStatus);
  AddClusterMethod<twin::BatchRequest>(server, backend, "Batch", ServeBatch);
}

}  // namespace pinnace::api_server
