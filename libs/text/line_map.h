#pragma once

#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>

namespace pinnace {

// The line on which each field of a document was written. Lines count from 1. Two threads may not
// use a LineMap at once, even to read.
//
//   lines.Find("spec.containers[0].image")
//   lines.Find("metadata.labels[app.kubernetes.io/name]")  // Or with a dot before the key.
class LineMap {
 public:
  using Node = int;
  static constexpr Node kRoot = 0;

  // Adds a field beneath `parent`, and returns its node. `step` is a key, or a list index in
  // decimal. A repeated step replaces the earlier one.
  Node Add(Node parent, absl::string_view step, int line);
  void SetLine(Node node, int line) { entries_[node].line = line; }

  // Returns the line of a field. A field that the document lacks has the line of the nearest
  // enclosing field.
  int Find(absl::string_view path) const;

 private:
  struct Entry {
    Node parent = kRoot;
    int line = 1;
    // Where the entry's step ends in `steps_`. The step begins where the previous entry's ends.
    size_t step_end = 0;
  };

  const Node* Child(Node parent, absl::string_view step) const;
  const Node* TakeStep(Node parent, absl::string_view& path) const;

  std::vector<Entry> entries_ = {Entry()};
  std::string steps_;  // The steps of all entries, one after another.
  // Most documents are never asked for a line, so this index is filled only by Find().
  mutable absl::flat_hash_map<std::pair<Node, std::string>, Node> children_;
  mutable size_t indexed_ = 1;  // How many of `entries_` the index covers.
};

}  // namespace pinnace
