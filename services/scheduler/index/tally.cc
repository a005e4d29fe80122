#include "services/scheduler/index/tally.h"

#include <absl/strings/str_cat.h>

namespace pinnace::scheduler {

Tally::Tally(Definition definition, uint64_t first_signal, const SignalHandler& raise)
    : definition_(std::move(definition)), first_signal_(first_signal), raise_(raise) {
  definition_.set->tallies_.push_back(this);
  for (const LabelClass* pods : definition_.set->members_) pods->CountInto(*this, 1);
}

Tally::~Tally() { std::erase(definition_.set->tallies_, this); }

void Tally::Add(NodeId node, int pods) {
  by_node_.Add(node, pods);
  const DomainId domain = topology().DomainOf(node);
  if (domain == kNoDomain) return;
  by_domain_.Add(domain, pods);
  raise_(pods > 0 ? rose() : fell());
}

NodeSet Tally::NodesNear() const {
  NodeSet nodes;
  for (const auto& [domain, pods] : by_domain_) nodes |= topology().NodesIn(domain);
  return nodes;
}

TallyPtr TallyPool::Get(std::shared_ptr<PodSet> set, absl::string_view topology_key,
                        Tally::Role role, int weight) {
  // Sets are interned, and a tally keeps its set alive, so the address names it.
  const std::string key = absl::StrCat(reinterpret_cast<uintptr_t>(set.get()), " ",
                                       static_cast<int>(role), " ", weight, " ", topology_key);
  return pool_.Get(key, [&](absl::string_view) {
    const uint64_t first_signal = next_signal_;
    next_signal_ += 2;
    return Tally({std::move(set), nodes_.TopologyOf(topology_key), role, weight}, first_signal,
                 raise_);
  });
}

}  // namespace pinnace::scheduler
