#pragma once

#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>

namespace pinnace {

// The line on which each field of a document was written. Lines count from 1. Not for two
// threads at once, even to read.
//
//   lines.Find("spec.containers[0].image")
//   lines.Find("metadata.labels[app.kubernetes.io/name]")  // Or with a dot before the key.
class LineMap {
 public:
  using Node = int;
  static constexpr Node kRoot = 0;

  // `step` is a key, or a list index in decimal. A repeated step replaces the earlier one.
  Node Add(Node parent, absl::string_view step, int line);
  void SetLine(Node node, int line) { entries_[node].line = line; }

  // For a field that the document lacks, the line of the nearest enclosing one that it has.
  int Find(absl::string_view path) const;

 private:
  struct Entry {
    Node parent = kRoot;
    int line = 1;
    size_t step_end = 0;  // In `steps_`, where it follows that of the entry before.
  };

  const Node* Child(Node parent, absl::string_view step) const;
  const Node* TakeStep(Node parent, absl::string_view& path) const;

  std::vector<Entry> entries_ = {Entry()};
  std::string steps_;
  // Most documents are never asked for a line, so this is filled only when one is.
  mutable absl::flat_hash_map<std::pair<Node, std::string>, Node> children_;
  mutable size_t indexed_ = 1;
};

}  // namespace pinnace
