#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>

#include "libs/base/random.h"
#include "libs/object/object.h"
#include "pinnace/v1/node.pb.h"
#include "pinnace/v1/pod.pb.h"

namespace pinnace::scheduler {

// Objects that use every scheduling rule, drawn from so few names and labels that their selectors
// often match.
class RandomObjects {
 public:
  RandomObjects(uint64_t seed, int nodes) : random_(seed), nodes_(nodes) {}

  bool OneIn(int times) { return random_.Below(times) == 0; }
  int Below(size_t bound) { return static_cast<int>(random_.Below(bound)); }

  std::string NodeName();
  v1::Node Node(const std::string& name);
  v1::Pod Pod(const std::string& name);  // The pod is not bound.
  void Relabel(v1::Pod& pod);
  ObjectPtr Namespace();
  ObjectPtr Owner();  // A ReplicaSet or a ReplicationController.

 private:
  std::string OneOf(std::initializer_list<const char*> choices);
  std::string NamespaceName();
  std::string TopologyKey();
  // Each of these methods returns the fields of a random message, in protobuf's text format.
  std::string PodSelector();
  std::string NodeTerm();
  std::string PodTerm();
  std::string PodTerms();
  std::string Affinity();
  std::string Spread();
  std::string Resources();

  Random random_;
  int nodes_;
};

}  // namespace pinnace::scheduler
