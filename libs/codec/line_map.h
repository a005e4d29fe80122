#pragma once

#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>

namespace pinnace {

// The line on which each field of a document was written. Lines count from 1.
//
//   lines.Find("spec.containers[0].image")
//   lines.Find("metadata.labels[app.kubernetes.io/name]")  // Or with a dot before the key.
class LineMap {
 public:
  using Node = int;
  static constexpr Node kRoot = 0;

  // `step` is a key, or a list index in decimal. A repeated step replaces the earlier one.
  Node Add(Node parent, absl::string_view step, int line);
  void SetLine(Node node, int line) { lines_[node] = line; }

  // For a field that the document lacks, the line of the nearest enclosing one that it has.
  int Find(absl::string_view path) const;

 private:
  const Node* Child(Node parent, absl::string_view step) const;
  const Node* TakeStep(Node parent, absl::string_view& path) const;

  std::vector<int> lines_ = {1};
  absl::flat_hash_map<std::pair<Node, std::string>, Node> children_;
};

}  // namespace pinnace
