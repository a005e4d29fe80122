#include "libs/faults/crash.h"

#include <string>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "libs/base/text.h"
#include "libs/object/errors.h"

namespace pinnace {
namespace {

// Returns the status of the running container or init container of that name, or null.
const v1::ContainerStatus* FindRunning(const v1::PodStatus& status, absl::string_view name) {
  for (const auto* list : {&status.container_statuses(), &status.init_container_statuses()}) {
    for (const v1::ContainerStatus& container : *list) {
      if (container.name() == name && container.state().has_running()) return &container;
    }
  }
  return nullptr;
}

}  // namespace

absl::StatusOr<Write> WriteToCrash(const Object& pod, absl::string_view container) {
  const auto parsed = pod.As<v1::Pod>();
  if (container.empty()) container = parsed.spec().containers(0).name();
  const v1::ContainerStatus* running = FindRunning(parsed.status(), container);
  if (running == nullptr) {
    return BadRequestError(absl::StrCat("the pod ", pod.name(), " has no running container ",
                                        QuotedExcerpt(container)));
  }
  std::string patch = absl::StrFormat(R"({"metadata":{"annotations":{"%s":"%s:%d"}}})",
                                      kCrashAnnotation, container, running->restart_count());
  return Write{.kind = &kinds::kPod,
               .key = pod.key(),
               .action = Write::Patch{.json = std::move(patch)},
               .if_uid = std::string(pod.uid())};
}

bool IsOrderedToCrash(const v1::Pod& pod, absl::string_view container, int64_t restarts) {
  const auto& annotations = pod.metadata().annotations();
  if (annotations.empty()) return false;
  const auto order = annotations.find(kCrashAnnotation);
  return order != annotations.end() && order->second == absl::StrCat(container, ":", restarts);
}

}  // namespace pinnace
