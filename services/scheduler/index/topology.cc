#include "services/scheduler/index/topology.h"

#include <utility>

namespace pinnace::scheduler {

void Topology::Add(NodeId node, absl::string_view value) {
  DomainId domain = Find(value);
  if (domain == kNoDomain) {
    if (free_ids_.empty()) {
      free_ids_.push_back(domain_limit());
      nodes_in_.emplace_back();
      values_.emplace_back();
    }
    domain = free_ids_.back();
    free_ids_.pop_back();
    values_[domain] = std::string(value);
    ids_.emplace(value, domain);
  }
  if (domain_of_.size() <= node) domain_of_.resize(node + 1, kNoDomain);
  domain_of_[node] = domain;
  nodes_in_[domain].Insert(node);
  labelled_.Insert(node);
}

void Topology::Remove(NodeId node) {
  const DomainId domain = std::exchange(domain_of_[node], kNoDomain);
  labelled_.Erase(node);
  nodes_in_[domain].Erase(node);
  if (nodes_in_[domain].empty()) {
    ids_.erase(values_[domain]);
    free_ids_.push_back(domain);
  }
}

DomainId Topology::Find(absl::string_view value) const {
  const auto found = ids_.find(value);
  return found == ids_.end() ? kNoDomain : found->second;
}

NodeSet Topology::NodesMeeting(const Requirement& requirement) const {
  NodeSet nodes;
  switch (requirement.op) {
    case Requirement::Operator::kExists:
      return labelled_;
    case Requirement::Operator::kDoesNotExist:
      return nodes;
    case Requirement::Operator::kIn:
    case Requirement::Operator::kNotIn:
      for (const std::string& value : requirement.values) nodes |= NodesIn(Find(value));
      return requirement.op == Requirement::Operator::kIn ? nodes : labelled_ - nodes;
    case Requirement::Operator::kGreaterThan:
    case Requirement::Operator::kLessThan:
      for (const auto& [value, domain] : ids_) {
        if (requirement.Accepts(value)) nodes |= NodesIn(domain);
      }
  }
  return nodes;
}

}  // namespace pinnace::scheduler
