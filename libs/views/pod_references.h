#pragma once

#include <set>
#include <string>
#include <tuple>

#include "libs/object/kind.h"
#include "pinnace/v1/pod.pb.h"

// The ConfigMaps and Secrets that a pod names. The pod's agent reads them, and may read no others.
namespace pinnace {

// A ConfigMap or Secret in the pod's namespace.
struct PodReference {
  const Kind* kind = nullptr;
  std::string name;

  friend bool operator<(const PodReference& a, const PodReference& b) {
    return std::tie(a.kind->number, a.name) < std::tie(b.kind->number, b.name);
  }
};

// A set of references, ordered by kind and then by name.
class PodReferences : public std::set<PodReference> {
 public:
  // Returns the references in a pod's volumes, containers and imagePullSecrets.
  static PodReferences Of(const v1::PodSpec& spec) {
    PodReferences all;
    for (const v1::Volume& volume : spec.volumes()) all.Add(volume.volume_source());
    for (const v1::Container& container : spec.init_containers()) all.Add(container);
    for (const v1::Container& container : spec.containers()) all.Add(container);
    for (const auto& secret : spec.image_pull_secrets()) all.Add(kinds::kSecret, secret.name());
    return all;
  }

  // Adds the objects that a volume's files come from.
  void Add(const v1::VolumeSource& volume) {
    Add(kinds::kConfigMap, NameIn(volume.config_map()));
    Add(kinds::kSecret, volume.secret().secret_name());
    for (const v1::VolumeProjection& source : volume.projected().sources()) {
      Add(kinds::kConfigMap, NameIn(source.config_map()));
      Add(kinds::kSecret, NameIn(source.secret()));
    }
  }

  // Adds the objects that a container's environment comes from.
  void Add(const v1::Container& container) {
    for (const v1::EnvFromSource& source : container.env_from()) {
      Add(kinds::kConfigMap, NameIn(source.config_map_ref()));
      Add(kinds::kSecret, NameIn(source.secret_ref()));
    }
    for (const v1::EnvVar& variable : container.env()) {
      Add(kinds::kConfigMap, NameIn(variable.value_from().config_map_key_ref()));
      Add(kinds::kSecret, NameIn(variable.value_from().secret_key_ref()));
    }
  }

 private:
  template <typename Source>
  static const std::string& NameIn(const Source& source) {
    return source.local_object_reference().name();
  }

  // Adds a reference, unless `name` is empty, as it is for a source that is not set.
  void Add(const Kind& kind, const std::string& name) {
    if (!name.empty()) insert(PodReference{&kind, name});
  }
};

}  // namespace pinnace
