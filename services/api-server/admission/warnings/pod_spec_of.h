#pragma once

#include "libs/views/workloads.h"
#include "pinnace/v1/pod.pb.h"

namespace pinnace::api_server {

// Null unless the object is a workload.
inline const v1::PodTemplateSpec* TemplateIn(const Message& object) {
  const int number = TemplateFieldOf(KindOf(object));
  if (number == 0) return nullptr;
  const auto part = [](const Message& whole, int field) -> const Message& {
    return whole.GetReflection()->GetMessage(whole,
                                             whole.GetDescriptor()->FindFieldByNumber(field));
  };
  return &static_cast<const v1::PodTemplateSpec&>(part(part(object, kSpecField), number));
}

// The spec of a pod, or of the pods that a controller makes.
struct LocatedPodSpec {
  const v1::PodSpec* spec = nullptr;  // Null for any other kind.
  const char* path = "spec.template.spec";
};

inline LocatedPodSpec PodSpecOf(const Message& object) {
  if (const auto* pod = dynamic_cast<const v1::Pod*>(&object)) return {&pod->spec(), "spec"};
  const v1::PodTemplateSpec* pod = TemplateIn(object);
  return {pod != nullptr ? &pod->spec() : nullptr};
}

}  // namespace pinnace::api_server
