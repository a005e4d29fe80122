#include "services/kubelet-agent/runtimes/cri/streams/container_choice.h"

#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include "libs/base/text.h"
#include "libs/object/errors.h"
#include "services/kubelet-agent/runtimes/cri/client/cri.h"

namespace pinnace::kubelet_agent {
namespace {

template <typename List>
const typename List::value_type* FindNamed(absl::string_view name, const List& first,
                                           const List& second) {
  for (const List* list : {&first, &second}) {
    for (const auto& item : *list) {
      if (item.name() == name) return &item;
    }
  }
  return nullptr;
}

// Returns the end of the message "is waiting to start", for a container's waiting reason.
std::string WhyWaiting(const std::string& reason) {
  if (reason == "ErrImagePull") return ": image can't be pulled";
  if (reason == "ImagePullBackOff") return ": trying and failing to pull image";
  return reason.empty() ? "" : ": " + reason;
}

}  // namespace

absl::StatusOr<const v1::Container*> ChooseContainer(const v1::Pod& pod, absl::string_view name) {
  const v1::PodSpec& spec = pod.spec();
  if (!name.empty()) {
    if (const auto* found = FindNamed(name, spec.containers(), spec.init_containers())) {
      return found;
    }
    constexpr size_t kLongestNameShown = 253;
    return BadRequestError(absl::StrCat("container ", Printable(Truncate(name, kLongestNameShown)),
                                        " is not valid for pod ", pod.metadata().name()));
  }
  if (spec.containers_size() == 1) return &spec.containers(0);
  std::vector<absl::string_view> names;
  for (const v1::Container& container : spec.containers()) names.push_back(container.name());
  return BadRequestError(absl::StrCat("a container name must be specified for pod ",
                                      pod.metadata().name(), ", choose one of: [",
                                      absl::StrJoin(names, " "), "]"));
}

absl::StatusOr<std::string> ChooseLoggedRun(const v1::Pod& pod, absl::string_view name,
                                            bool previous) {
  const absl::StatusOr<const v1::Container*> container = ChooseContainer(pod, name);
  if (!container.ok()) return container.status();
  const std::string subject = absl::StrCat("container \"", (*container)->name(), "\" in pod \"",
                                           pod.metadata().name(), "\"");
  const v1::ContainerStatus* status =
      FindNamed((*container)->name(), pod.status().container_statuses(),
                pod.status().init_container_statuses());
  if (status == nullptr) return BadRequestError(subject + " is not available");

  const v1::ContainerState& state = status->state();
  absl::string_view id = status->last_state().terminated().container_id();
  if (previous) {
    if (id.empty()) return BadRequestError("previous terminated " + subject + " not found");
  } else if (state.has_running()) {
    id = status->container_id();
  } else if (!state.terminated().container_id().empty()) {
    id = state.terminated().container_id();
  }
  if (!id.empty()) return std::string(absl::StripPrefix(id, kContainerIdPrefix));
  if (state.has_terminated() || status->last_state().has_terminated()) {
    return BadRequestError(subject + " is terminated");
  }
  return BadRequestError(subject + " is waiting to start" + WhyWaiting(state.waiting().reason()));
}

}  // namespace pinnace::kubelet_agent
