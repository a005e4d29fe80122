#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>

#include "services/scheduler/index/node_loads.h"
#include "services/scheduler/index/requests.h"
#include "services/scheduler/rules/resource_sweeps.h"

namespace pinnace::scheduler {

// Remembers a rule's answers for every node, for the requests that it has seen lately. Between two
// pods with the same requests only a node or two change, and only those are looked at again.
// `Answers` needs these members:
//
//   scores                                 a byte for each node
//   Resize(requests, nodes)                makes room for that many nodes
//   Update(options, requests, load, node)  works out the answers for one node
//   Sweep(options, requests, loads)        starts afresh, and scores the nodes that have a fast
//                                          path; the other nodes get the score kUnswept
template <typename Answers, typename Options>
class LoadMemo {
 public:
  LoadMemo(const NodeLoads& loads, Options options) : loads_(loads), options_(std::move(options)) {}

  const Options& options() const { return options_; }

  // Returns the answers for every node. They are valid until the next call.
  const Answers& For(const Requests& requests) {
    Entry& entry = entries_[requests.id % kEntries];
    if (entry.requests_id != requests.id) {
      entry.requests_id = requests.id;
      entry.version = 0;
    }
    entry.answers.Resize(requests, loads_.id_limit());
    const auto update = [&](NodeId node) {
      entry.answers.Update(options_, requests, loads_[node], node);
    };
    if (loads_.IsRecent(entry.version)) {
      loads_.ForEachChangedSince(entry.version, update);
    } else {
      entry.answers.Sweep(options_, requests, loads_);
      const std::vector<uint8_t>& scores = entry.answers.scores;
      auto unswept = absl::c_find(scores, kUnswept);
      while (unswept != scores.end()) {
        update(unswept - scores.begin());
        unswept = std::find(unswept + 1, scores.end(), kUnswept);
      }
    }
    entry.version = loads_.version();
    return entry.answers;
  }

 private:
  static constexpr size_t kEntries = 256;

  struct Entry {
    uint64_t requests_id = 0;
    uint64_t version = 0;
    Answers answers;
  };

  const NodeLoads& loads_;
  const Options options_;
  std::vector<Entry> entries_ = std::vector<Entry>(kEntries);
};

}  // namespace pinnace::scheduler
