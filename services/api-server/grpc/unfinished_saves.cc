#include "services/api-server/grpc/unfinished_saves.h"

#include <utility>

namespace pinnace::api_server {

std::shared_ptr<UnfinishedSaves::Save> UnfinishedSaves::Begin(std::string file, absl::Time now) {
  const std::lock_guard lock(mutex_);
  saves_.remove_if([](const std::weak_ptr<Save>& save) { return save.expired(); });
  size_t stalled_bytes = 0;
  for (const std::weak_ptr<Save>& each : saves_) {
    const std::shared_ptr<Save> save = each.lock();
    if (save == nullptr || now - save->last_progress < kStall) continue;
    const bool is_newest = stalled_bytes == 0;
    stalled_bytes += save->file.size();
    if (is_newest || stalled_bytes <= kMaxStalledBytes) continue;
    save->discarded = true;
    std::string().swap(save->file);
  }
  auto save = std::make_shared<Save>(Save{.file = std::move(file), .last_progress = now});
  saves_.push_front(save);
  return save;
}

absl::StatusOr<std::string> UnfinishedSaves::NextPart(Save& save, size_t max_bytes,
                                                      absl::Time now) {
  const std::lock_guard lock(mutex_);
  if (save.discarded) {
    return absl::AbortedError(
        "the snapshot was read too slowly, and made way for newer ones; save it again");
  }
  std::string part = save.file.substr(save.sent, max_bytes);
  save.sent += part.size();
  save.last_progress = now;
  return part;
}

}  // namespace pinnace::api_server
