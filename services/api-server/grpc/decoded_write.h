#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "libs/catalog/catalog.h"
#include "libs/client/identity.h"
#include "libs/client/write.h"
#include "pinnace/twin/cluster.pb.h"
#include "services/api-server/grpc/request_decoder.h"

// One write of a call, whose object may be typed or JSON.
//
//   absl::StatusOr<DecodedWrite> decoded = DecodeWrite(request, catalog, caller);
//   Commit({.writes = {decoded->write}});  // The reply also shows `decoded->extras`.
namespace pinnace::api_server {

// What the reply says of one write, besides its result from the registry.
struct ResultExtras {
  absl::Status refusal;  // If this is an error, the write is not sent to the registry.
  bool as_json = false;
  std::vector<std::string> warnings;
};

struct DecodedWrite {
  Write write;
  ResultExtras extras;
};

// Whether a write has JSON to read or to write. That can take long, so it is work for the worker.
bool UsesJson(const twin::Write& request);

absl::StatusOr<DecodedWrite> DecodeWrite(const twin::Write& request, const Catalog& catalog,
                                         const Identity& caller);

// Returns the decoder for the writes of `caller`. A user's writes are recorded in managedFields
// under the manager "grpc", unless they name another. Components' writes are not recorded by
// default, which saves time.
RequestDecoder WriteDecoderFor(const Catalog& catalog, const Identity& caller);

}  // namespace pinnace::api_server
