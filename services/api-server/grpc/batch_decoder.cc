#include "services/api-server/grpc/batch_decoder.h"

#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/object/errors.h"
#include "libs/rpc/cluster_wire.h"

namespace pinnace::api_server {

BatchDecoder::BatchDecoder(twin::BatchRequest request, const Identity& caller)
    : request_(std::move(request)),
      caller_(caller),
      uses_json_(absl::c_any_of(request_.writes(), UsesJson)) {}

absl::StatusOr<BatchDecoder::Part> BatchDecoder::NextPart(const Catalog& catalog) {
  if (request_.writes_size() > kMaxWritesPerBatch) {
    return TooLargeError(absl::StrCat("a batch may hold ", kMaxWritesPerBatch, " writes, not ",
                                      request_.writes_size(), ": send several"));
  }
  const bool is_first_part = next_ == 0;
  Part part = EmptyPart();
  bool changes_catalog = false;
  for (; !done(); ++next_) {
    absl::StatusOr<DecodedWrite> decoded = DecodeWrite(request_.writes(next_), catalog, caller_);
    const bool depends_on_catalog = !decoded.ok() || decoded->write.kind->custom();
    if (changes_catalog && depends_on_catalog) break;

    if (decoded.ok()) {
      changes_catalog |= decoded->write.kind == &kinds::kCustomResourceDefinition;
      part.batch.writes.push_back(std::move(decoded->write));
      part.extras.push_back(std::move(decoded->extras));
    } else if (is_first_part && !absl::IsNotFound(decoded.status())) {
      return BadRequestError(absl::StrCat("writes[", next_, "]: ", decoded.status().message()));
    } else {
      part.extras.push_back({.refusal = decoded.status()});
    }
  }
  return part;
}

BatchDecoder::Part BatchDecoder::EmptyPart() const {
  Part part{.batch = {.return_objects = request_.return_objects(),
                      .advance_watches = request_.advance_watches()}};
  if (request_.has_fence()) part.batch.fence = {request_.fence().lease(), request_.fence().epoch()};
  part.batch.writes.reserve(request_.writes_size() - next_);
  part.extras.reserve(request_.writes_size() - next_);
  return part;
}

}  // namespace pinnace::api_server
