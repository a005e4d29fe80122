#include "services/kubelet-agent/runtimes/cri/pod_setup/downward_api.h"

#include <absl/container/btree_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include "libs/base/text.h"
#include "libs/object/quantity.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/spec_containers.h"

namespace pinnace::kubelet_agent {
namespace {

using StringMap = google::protobuf::Map<std::string, std::string>;

// Returns `text` as a Go string literal, which is how readers of these files parse it.
std::string GoQuoted(absl::string_view text) {
  constexpr absl::string_view kSpecial = "\a\b\f\n\r\t\v\\\"";
  constexpr absl::string_view kLetters = "abfnrtv\\\"";
  std::string quoted = "\"";
  for (const char c : text) {
    if (const size_t at = kSpecial.find(c); at != absl::string_view::npos) {
      absl::StrAppend(&quoted, "\\", kLetters.substr(at, 1));
    } else if (absl::ascii_iscntrl(static_cast<unsigned char>(c))) {
      absl::StrAppend(&quoted, "\\x", absl::Hex(c, absl::kZeroPad2));
    } else {
      quoted += c;
    }
  }
  return quoted + '"';
}

// Returns one value if `subscript` is "['KEY']", and otherwise a line for each entry.
std::string DownwardMap(const StringMap& map, absl::string_view subscript) {
  if (absl::ConsumePrefix(&subscript, "['") && absl::ConsumeSuffix(&subscript, "']")) {
    const auto found = map.find(std::string(subscript));
    return found == map.end() ? "" : found->second;
  }
  absl::btree_map<std::string, std::string> sorted;
  for (const auto& entry : map) sorted[entry.first] = GoQuoted(entry.second);
  return absl::StrJoin(sorted, "\n", absl::PairFormatter("="));
}

}  // namespace

absl::StatusOr<std::string> DownwardField(const v1::Pod& pod,
                                          const v1::ObjectFieldSelector& selector) {
  const v1::ObjectMeta& metadata = pod.metadata();
  absl::string_view path = selector.field_path();
  if (path == "metadata.name") return metadata.name();
  if (path == "metadata.namespace") return metadata.namespace_();
  if (path == "metadata.uid") return metadata.uid();
  if (path == "spec.nodeName" || path == "spec.host") return pod.spec().node_name();
  if (path == "spec.serviceAccountName") {
    // Kubernetes fills in the default account at admission.
    const std::string& account = pod.spec().service_account_name();
    return account.empty() ? "default" : account;
  }
  if (path == "status.hostIP" || path == "status.hostIPs") return pod.status().host_ip();
  if (path == "status.podIP" || path == "status.podIPs") return pod.status().pod_ip();
  if (absl::ConsumePrefix(&path, "metadata.labels")) return DownwardMap(metadata.labels(), path);
  if (absl::ConsumePrefix(&path, "metadata.annotations")) {
    return DownwardMap(metadata.annotations(), path);
  }
  return absl::InvalidArgumentError(
      absl::StrCat("fieldRef: ", QuotedExcerpt(path), " is not offered by the downward API"));
}

absl::StatusOr<std::string> DownwardResource(const v1::PodSpec& spec,
                                             const v1::ResourceFieldSelector& selector,
                                             const std::string& own_container,
                                             const Amounts& allocatable) {
  const std::string& name =
      selector.container_name().empty() ? own_container : selector.container_name();
  const v1::Container* container = ContainerNamed(spec, name);
  if (container == nullptr) {
    return absl::InvalidArgumentError(absl::StrCat(
        "resourceFieldRef.containerName: the pod has no container ", QuotedExcerpt(name)));
  }
  const std::string& path = selector.resource();
  const std::string resource = path.substr(path.find('.') + 1);
  int64_t amount = 0;
  if (path.starts_with("requests.")) {
    amount = AmountsOf(container->resources().requests())[resource];
  } else {
    amount = LimitOf(spec, *container, resource);
    if (amount == 0 && allocatable.contains(resource)) amount = allocatable.at(resource);
  }
  Quantity divisor = Quantity::ParseOrZero(selector.divisor().value());
  if (divisor.sign() <= 0) divisor = Quantity::FromValue(1);
  const int64_t unit = resource == "cpu" ? divisor.MilliValue() : divisor.Value();
  const bool has_remainder = amount % unit != 0;
  return absl::StrCat(amount / unit + (has_remainder ? 1 : 0));
}

int64_t LimitOf(const v1::PodSpec& spec, const v1::Container& container,
                const std::string& resource) {
  const int64_t own = AmountsOf(container.resources().limits())[resource];
  return own > 0 ? own : AmountsOf(spec.resources().limits())[resource];
}

}  // namespace pinnace::kubelet_agent
