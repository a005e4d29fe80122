#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/status/statusor.h>

#include "libs/object/object.h"
#include "libs/views/pod_references.h"
#include "libs/views/resources.h"

namespace pinnace::kubelet_agent {

using KeyValues = absl::btree_map<std::string, std::string>;

// All that a pod's variables and files are made from.
struct PodInputs {
  enum class Use { kVariables, kFiles };  // A ConfigMap's binaryData is only for files.

  // Returns the data of a ConfigMap or a Secret, or NotFound if it is missing and not optional.
  absl::StatusOr<KeyValues> DataOf(const PodReference& reference, bool optional, Use use) const;

  v1::Pod pod;
  Amounts allocatable;
  std::map<PodReference, ObjectPtr> referenced;  // The ConfigMaps and Secrets that exist.
  // The folder of each PersistentVolumeClaim, by the claim's name.
  std::map<std::string, absl::StatusOr<std::filesystem::path>> claims;
  std::vector<ObjectPtr> services;  // The Services for which the pod gets variables.
};

absl::Status MissingKeyError(const PodReference& reference, absl::string_view key);

// Returns the reference in a volume's, a projection's or a variable's source.
template <typename Source>
PodReference ReferenceIn(const Kind& kind, const Source& source) {
  return {&kind, source.local_object_reference().name()};
}

}  // namespace pinnace::kubelet_agent
