#include "services/api-server/grpc/unfinished_saves.h"

#include <utility>

#include "services/api-server/relay/stalled_reader_budget.h"

namespace pinnace::api_server {

std::shared_ptr<UnfinishedSaves::Save> UnfinishedSaves::Begin(std::string file, absl::Time now) {
  const std::lock_guard lock(mutex_);
  saves_.remove_if([](const std::weak_ptr<Save>& save) { return save.expired(); });
  StalledReaderBudget budget;
  for (const std::weak_ptr<Save>& weak_save : saves_) {
    const std::shared_ptr<Save> save = weak_save.lock();
    if (save == nullptr || save->discarded) continue;
    if (now - save->last_progress < kStallTimeout) continue;
    budget.Charge(save->file.size());
    if (budget.exceeded()) {
      save->discarded = true;
      std::string().swap(save->file);  // Frees the memory, which clear() would keep.
    }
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
  std::string part = save.file.substr(save.sent_bytes, max_bytes);
  save.sent_bytes += part.size();
  save.last_progress = now;
  return part;
}

}  // namespace pinnace::api_server
