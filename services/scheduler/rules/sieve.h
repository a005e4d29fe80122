#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/string_view.h>

#include "services/scheduler/index/node_set.h"
#include "services/scheduler/index/signal.h"

namespace pinnace::scheduler {

// Some nodes that one rule rejected for one reason.
struct Rejection {
  absl::string_view rule;
  std::string reason;  // As Kubernetes words it: "Insufficient cpu".
  NodeSet nodes;
};

// What the filters found. Every node is either feasible, or in the rejections of exactly one rule.
struct Filtered {
  NodeSet feasible;
  std::vector<Rejection> rejections;
  // The rejected nodes that might fit the pod if some of their pods were gone.
  NodeSet crowded;
  // Set when the pod itself was refused, before any node was looked at.
  std::optional<std::string> refusal;
  // No rejected node can become feasible until one of these signals is raised, or a node comes or
  // goes.
  std::vector<Signal> retry_on;
};

// Passes the nodes through one rule after another, and notes which rule stopped each.
//
//   const bool rejected = sieve.Reject(cordoned, "node(s) were unschedulable");
//   if (rejected) sieve.RetryOn(Signal::kNodeTaints);
class Sieve {
 public:
  explicit Sieve(NodeSet nodes) : result_{.feasible = std::move(nodes)} {}

  void BeginRule(absl::string_view name) {
    rule_ = name;
    reached_rule_ = result_.feasible;
  }
  const NodeSet& remaining() const { return result_.feasible; }

  // Reject(), KeepOnly(), RejectCrowded() and AddReason() return whether they rejected any node.
  bool Reject(const NodeSet& nodes, absl::string_view reason) {
    return Record(nodes & remaining(), reason);
  }
  bool KeepOnly(const NodeSet& nodes, absl::string_view reason) {
    return Record(remaining() - nodes, reason);
  }
  // Like Reject(), for a rejection that other pods cause, so that preemption might help.
  bool RejectCrowded(const NodeSet& nodes, absl::string_view reason) {
    NoteCrowded(nodes & remaining());
    return Reject(nodes, reason);
  }
  // Like Reject(), but also gives the reason to nodes that this same rule has rejected already.
  bool AddReason(const NodeSet& nodes, absl::string_view reason) {
    return Record(nodes & reached_rule_, reason);
  }
  // Rejects every node, because of a problem with the pod itself.
  void RefusePod(absl::string_view reason) {
    result_.refusal = std::string(reason);
    Record(remaining(), reason);
  }

  void NoteCrowded(const NodeSet& rejected) { result_.crowded |= rejected; }
  void RetryOn(Signal signal) { result_.retry_on.push_back(signal); }

  Filtered Finish() && { return std::move(result_); }

 private:
  bool Record(NodeSet nodes, absl::string_view reason) {
    if (nodes.empty()) return false;
    result_.feasible -= nodes;
    result_.rejections.push_back({rule_, std::string(reason), std::move(nodes)});
    return true;
  }

  Filtered result_;
  absl::string_view rule_;
  NodeSet reached_rule_;  // The nodes that were still feasible when the current rule began.
};

}  // namespace pinnace::scheduler
