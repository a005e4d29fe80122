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

  // The data of a ConfigMap or a Secret. NotFound if it is missing and not optional.
  absl::StatusOr<KeyValues> DataOf(const PodReference& reference, bool optional, Use use) const;

  v1::Pod pod;
  Amounts allocatable;
  std::map<PodReference, ObjectPtr> referenced;                         // Those that exist.
  std::map<std::string, absl::StatusOr<std::filesystem::path>> claims;  // Their folders, by name.
  std::vector<ObjectPtr> services;                                      // Those that get variables.
};

absl::Status MissingKeyError(const PodReference& reference, absl::string_view key);

// The reference in a volume's, a projection's or a variable's source.
template <typename Source>
PodReference ReferenceIn(const Kind& kind, const Source& source) {
  return {&kind, source.local_object_reference().name()};
}

}  // namespace pinnace::kubelet_agent
