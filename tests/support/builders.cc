#include "tests/support/builders.h"

#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include "libs/object/well_known.h"

namespace pinnace::test {
namespace {

constexpr char kContainer[] = R"(containers { name: "app" image: "app:1" })";

void Name(v1::ObjectMeta& metadata, const std::string& name, LabelList labels) {
  metadata.set_name(name);
  for (const auto& [key, value] : labels) (*metadata.mutable_labels())[key] = value;
}

template <typename Set>
Set MakeSet(const std::string& name, int replicas) {
  Set set;
  set.mutable_metadata()->set_name(name);
  set.mutable_metadata()->set_namespace_(kDefaultNamespace);
  set.mutable_spec()->set_replicas(replicas);
  v1::PodTemplateSpec& pod = *set.mutable_spec()->mutable_template_();
  (*pod.mutable_metadata()->mutable_labels())["app"] = name;
  MergeText(kContainer, *pod.mutable_spec());
  return set;
}

}  // namespace

void MergeText(absl::string_view text, Message& message) {
  EXPECT_TRUE(google::protobuf::TextFormat::MergeFromString(std::string(text), &message)) << text;
}

v1::Pod MakePod(const std::string& name, LabelList labels, absl::string_view more) {
  v1::Pod pod;
  Name(*pod.mutable_metadata(), name, labels);
  pod.mutable_metadata()->set_namespace_(kDefaultNamespace);
  MergeText(kContainer, *pod.mutable_spec());
  MergeText(more, pod);
  return pod;
}

v1::Node MakeNode(const std::string& name, LabelList labels, absl::string_view more) {
  v1::Node node;
  Name(*node.mutable_metadata(), name, {{kHostnameLabel, name}});
  Name(*node.mutable_metadata(), name, labels);
  v1::NodeStatus& status = *node.mutable_status();
  for (const auto& [resource, amount] :
       LabelList{{"cpu", "8"}, {"memory", "32Gi"}, {"pods", "110"}}) {
    (*status.mutable_capacity())[resource].set_value(amount);
  }
  *status.mutable_allocatable() = status.capacity();
  MergeText(R"(conditions { type: "Ready" status: "True" })", status);
  MergeText(more, node);
  return node;
}

v1::ReplicaSet MakeReplicaSet(const std::string& name, int replicas, absl::string_view more) {
  auto set = MakeSet<v1::ReplicaSet>(name, replicas);
  (*set.mutable_spec()->mutable_selector()->mutable_match_labels())["app"] = name;
  MergeText(more, set);
  return set;
}

v1::ReplicationController MakeReplicationController(const std::string& name, int replicas,
                                                    absl::string_view more) {
  auto controller = MakeSet<v1::ReplicationController>(name, replicas);
  (*controller.mutable_spec()->mutable_selector())["app"] = name;
  MergeText(more, controller);
  return controller;
}

}  // namespace pinnace::test
