#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <absl/status/status.h>
#include <google/protobuf/arena.h>

#include "services/api-server/conversion/converter.h"
#include "services/api-server/write/draft.h"

namespace pinnace::api_server {

// Holds the messages of one write at a time.
struct WriteArena {
  // The first block holds the old and the new version of an ordinary object.
  std::vector<char> first_block = std::vector<char>(size_t{64} << 10);
  google::protobuf::Arena arena{first_block.data(), first_block.size()};
};

// How far one write has come through the pipeline, and all that it keeps while it waits.
struct WriteProgress {
  // The places where a write can go on. Each but the first may follow a wait.
  enum class Step { kAuthorise, kBuild, kValidateInCluster, kSettle };

  Step next = Step::kAuthorise;

  // What the steps so far rest on. If either of the first two changes during a wait, the write
  // starts again.
  ObjectPtr current;
  SharedCustomKind custom;  // Null for a built-in kind.
  const KindVersion* served = nullptr;

  ObjectPtr live;  // See WriteRequest::live.
  Draft draft;
  std::unique_ptr<WriteArena> arena;  // Set from the first wait on, and holds the draft's messages.

  // What a write that waits is waiting for: this conversion, or else ValidateByRules().
  std::optional<Conversion> conversion;
  absl::Status outcome_of_wait;
};

}  // namespace pinnace::api_server
