#pragma once

#include <initializer_list>
#include <string>
#include <utility>

#include <absl/strings/string_view.h>
#include <google/protobuf/message.h>

#include "libs/object/object.h"
#include "pinnace/v1/node.pb.h"
#include "pinnace/v1/pod.pb.h"
#include "pinnace/v1/replication.pb.h"

// Small valid objects for tests, which then state only the fields that matter, in protobuf's text
// format:
//
//   MakePod("web", {{"app", "web"}}, R"(spec { node_name: "a" })")
namespace pinnace::test {

using LabelList = std::initializer_list<std::pair<std::string, std::string>>;

// Merges protobuf text into `message`, and fails the test if the text does not parse.
void MergeText(absl::string_view text, Message& message);

template <typename M>
M FromText(absl::string_view text) {
  M message;
  MergeText(text, message);
  return message;
}

// Returns an object of `kind` that has only the fields in the protobuf text.
inline ObjectPtr ObjectFromText(const Kind& kind, absl::string_view text) {
  const auto message = kind.NewMessage();
  MergeText(text, *message);
  return Object::From(*message);
}

// Returns a pod in the namespace "default", with one container, "app".
v1::Pod MakePod(const std::string& name, LabelList labels = {}, absl::string_view more = {});
// Returns a Ready node with 8 CPUs, 32Gi, 110 pods and its hostname label.
v1::Node MakeNode(const std::string& name, LabelList labels = {}, absl::string_view more = {});
// MakeReplicaSet() and MakeReplicationController() return a workload that selects and makes pods
// with the label app=NAME.
v1::ReplicaSet MakeReplicaSet(const std::string& name, int replicas, absl::string_view more = {});
v1::ReplicationController MakeReplicationController(const std::string& name, int replicas,
                                                    absl::string_view more = {});

}  // namespace pinnace::test
