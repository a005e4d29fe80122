#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

#include "pinnace/v1/node.pb.h"
#include "services/scheduler/index/node_set.h"

namespace pinnace::scheduler {

// Knows which nodes report which images, under each name of an image.
class NodeImages {
 public:
  // An image's size in bytes, as each node that has it reports it.
  using Sizes = absl::btree_map<NodeId, int64_t>;

  void Set(NodeId node, const v1::NodeStatus& status) {
    if (names_on_.size() <= node) names_on_.resize(node + 1);
    for (const std::string& name : names_on_[node]) {
      holders_[name].erase(node);
      if (holders_[name].empty()) holders_.erase(name);
    }
    names_on_[node].clear();
    for (const v1::ContainerImage& image : status.images()) {
      for (const std::string& name : image.names()) {
        if (holders_[name].emplace(node, image.size_bytes()).second) {
          names_on_[node].push_back(name);
        }
      }
    }
  }

  // Returns null if no node has the image.
  const Sizes* Find(const std::string& name) const {
    const auto found = holders_.find(name);
    return found == holders_.end() ? nullptr : &found->second;
  }
  size_t size() const { return holders_.size(); }

 private:
  absl::flat_hash_map<std::string, Sizes> holders_;
  std::vector<std::vector<std::string>> names_on_;
};

}  // namespace pinnace::scheduler
