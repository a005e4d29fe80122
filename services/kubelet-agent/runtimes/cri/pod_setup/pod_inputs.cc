#include "services/kubelet-agent/runtimes/cri/pod_setup/pod_inputs.h"

#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "pinnace/v1/config.pb.h"

namespace pinnace::kubelet_agent {
namespace {

std::string DescribeReference(const PodReference& reference) {
  return absl::StrCat(reference.kind == &kinds::kSecret ? "secret " : "configmap ",
                      QuotedExcerpt(reference.name));
}

}  // namespace

absl::StatusOr<KeyValues> PodInputs::DataOf(const PodReference& reference, bool optional,
                                            Use use) const {
  KeyValues data;
  const auto add = [&data](const google::protobuf::Map<std::string, std::string>& entries) {
    for (const auto& entry : entries) data[entry.first] = entry.second;
  };
  const auto found = referenced.find(reference);
  if (found == referenced.end()) {
    if (!optional) return absl::NotFoundError(DescribeReference(reference) + " not found");
  } else if (reference.kind == &kinds::kSecret) {
    add(found->second->As<v1::Secret>().data());
  } else {
    const auto config_map = found->second->As<v1::ConfigMap>();
    add(config_map.data());
    if (use == Use::kFiles) add(config_map.binary_data());
  }
  return data;
}

absl::Status MissingKeyError(const PodReference& reference, absl::string_view key) {
  return absl::NotFoundError(
      absl::StrCat(DescribeReference(reference), " has no key ", QuotedExcerpt(key)));
}

}  // namespace pinnace::kubelet_agent
