#pragma once

#include <vector>

#include <absl/status/statusor.h>

#include "libs/catalog/catalog.h"
#include "libs/client/identity.h"
#include "libs/client/write.h"
#include "pinnace/twin/cluster.pb.h"
#include "services/api-server/grpc/decoded_write.h"

namespace pinnace::api_server {

// Decodes a BatchRequest in parts, so that a batch can define a kind and use it. A part ends when
// it has a write to a CustomResourceDefinition, and the next write may depend on that one. Most
// batches are therefore a single part.
//
//   do Commit(decoder.NextPart(*registry.catalog())->batch); while (!decoder.done());
//
// A write that is not well formed fails the whole request, unless it follows a write to a
// definition: then it is refused alone, since the earlier writes may have happened. A write whose
// kind is NotFound is always refused alone, as its sender cannot know when a definition will go.
class BatchDecoder {
 public:
  struct Part {
    WriteBatch batch;
    // One entry for each write of the part. Those without a refusal stand for `batch.writes`.
    std::vector<ResultExtras> extras;
  };

  // `caller` must outlive the decoder.
  BatchDecoder(twin::BatchRequest request, const Identity& caller);

  // Whether any write of the request UsesJson().
  bool uses_json() const { return uses_json_; }
  bool done() const { return next_ == request_.writes_size(); }

  // Decodes the next writes: at least one, if any is left. Only the first call can fail.
  absl::StatusOr<Part> NextPart(const Catalog& catalog);

 private:
  Part EmptyPart() const;

  const twin::BatchRequest request_;
  const Identity& caller_;
  const bool uses_json_;
  int next_ = 0;  // The index of the first write that is in no part yet.
};

}  // namespace pinnace::api_server
