#pragma once

#include <string>
#include <vector>

#include "libs/base/ip_address.h"

// The nftables expressions that pick one of a Service's backends, as in `dnat ip to EXPRESSION`.
// They use only the core of nf_tables, since `numgen` and `jhash` are options that a kernel may
// lack. There must be at least one target.
namespace pinnace::kubelet_agent {

// Returns an expression that gives each target an equal share of a random 32-bit number's range.
std::string PickAtRandom(const std::vector<Ipv4Port>& targets);

// Returns an expression for sessionAffinity ClientIP. Eight bits of the client's address put it in
// one of 256 groups, which are dealt to the targets in turn. Five bits are from the last byte,
// which tells a node's pods apart, and three from the byte before, which tells nodes apart. So both
// the pods of one node and the like-numbered pods of different nodes are spread over the targets.
std::string PickByClient(const std::vector<Ipv4Port>& targets);

}  // namespace pinnace::kubelet_agent
