#include "libs/text/line_map.h"

#include <algorithm>

#include <absl/strings/strip.h>

namespace pinnace {
namespace {

// No key of a valid object is longer than this limit.
constexpr size_t kMaxPathKeyBytes = 320;

}  // namespace

LineMap::Node LineMap::Add(Node parent, absl::string_view step, int line) {
  steps_.append(step.data(), step.size());
  entries_.push_back({parent, line, steps_.size()});
  return static_cast<Node>(entries_.size() - 1);
}

int LineMap::Find(absl::string_view path) const {
  for (; indexed_ < entries_.size(); ++indexed_) {
    const size_t start = entries_[indexed_ - 1].step_end;
    const Entry& entry = entries_[indexed_];
    std::string step = steps_.substr(start, entry.step_end - start);
    children_[{entry.parent, std::move(step)}] = static_cast<Node>(indexed_);
  }
  Node node = kRoot;
  while (!path.empty()) {
    const Node* next = TakeStep(node, path);
    // Kubernetes says spec.template.labels for spec.template.metadata.labels.
    const Node* metadata = next == nullptr ? Child(node, "metadata") : nullptr;
    if (metadata != nullptr) next = TakeStep(*metadata, path);
    if (next == nullptr) break;
    node = *next;
  }
  return entries_[node].line;
}

const LineMap::Node* LineMap::Child(Node parent, absl::string_view step) const {
  const auto found = children_.find({parent, std::string(step)});
  return found == children_.end() ? nullptr : &found->second;
}

// Removes the first step from `path` and returns its node, or returns null if `parent` has no such
// child. A key may itself hold dots and brackets, so this takes the longest key that the document
// has.
const LineMap::Node* LineMap::TakeStep(Node parent, absl::string_view& path) const {
  absl::string_view rest = path;
  const bool bracketed = absl::ConsumePrefix(&rest, "[");
  if (!bracketed) absl::ConsumePrefix(&rest, ".");
  for (size_t end = std::min(rest.size(), kMaxPathKeyBytes); end > 0; --end) {
    absl::string_view after = rest.substr(end);
    if (bracketed && !absl::ConsumePrefix(&after, "]")) continue;
    if (!after.empty() && after[0] != '.' && after[0] != '[') continue;
    if (const Node* child = Child(parent, rest.substr(0, end))) {
      path = after;
      return child;
    }
  }
  return nullptr;
}

}  // namespace pinnace
