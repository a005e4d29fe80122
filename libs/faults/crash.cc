#include "libs/faults/crash.h"

#include <absl/strings/str_format.h>

#include "libs/base/text.h"
#include "libs/object/errors.h"

namespace pinnace {

absl::StatusOr<Write> WriteToCrash(const Object& pod, absl::string_view container) {
  const auto parsed = pod.As<v1::Pod>();
  if (container.empty()) container = parsed.spec().containers(0).name();
  const v1::PodStatus& status = parsed.status();
  for (const auto* list : {&status.container_statuses(), &status.init_container_statuses()}) {
    for (const v1::ContainerStatus& each : *list) {
      if (each.name() != container || !each.state().has_running()) continue;
      Write::Patch patch{.json =
                             absl::StrFormat(R"({"metadata":{"annotations":{"%s":"%s:%d"}}})",
                                             kCrashAnnotation, container, each.restart_count())};
      return Write{.kind = &kinds::kPod,
                   .key = pod.key(),
                   .action = std::move(patch),
                   .if_uid = std::string(pod.uid())};
    }
  }
  return BadRequestError(
      absl::StrCat("the pod ", pod.name(), " has no running container ", QuotedExcerpt(container)));
}

bool IsOrderedToCrash(const v1::Pod& pod, absl::string_view container, int64_t restarts) {
  const auto& annotations = pod.metadata().annotations();
  if (annotations.empty()) return false;
  const auto order = annotations.find(kCrashAnnotation);
  return order != annotations.end() && order->second == absl::StrCat(container, ":", restarts);
}

}  // namespace pinnace
