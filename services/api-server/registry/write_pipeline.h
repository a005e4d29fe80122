#pragma once

#include <vector>

#include <absl/status/statusor.h>
#include <google/protobuf/arena.h>

#include "libs/base/environment.h"
#include "libs/client/identity.h"
#include "services/api-server/registry/write_context.h"

namespace pinnace::api_server {

// Authorises and plans each write of a batch, and stages its plan in the store.
class WritePath {
 public:
  WritePath(Environment env, Store& store, const WriteIndex& index, const RegistryOptions& options);

  // The answer, even a refusal, may rest on pending changes: hold it until they are durable.
  absl::StatusOr<std::vector<WriteResult>> Stage(const Identity& caller, const WriteBatch& batch);

 private:
  absl::Status CheckFence(const Fence& fence) const;
  absl::Status StageOutline(const Identity& caller, const Write& write, absl::Time now,
                            WriteResult& result);
  absl::Status StageOne(const Identity& caller, const Write& write, absl::Time now,
                        WriteResult& result);
  ObjectPtr CarryOut(const WriteContext& context, const WritePlan& plan);

  Environment env_;
  Store& store_;
  const WriteIndex& index_;
  const RegistryOptions options_;
  std::vector<char> arena_block_;
  google::protobuf::Arena arena_;
  absl::Status room_;  // The store's CheckRoom() as the present batch began.
};

}  // namespace pinnace::api_server
