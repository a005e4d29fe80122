#include "services/api-server/rest/list_sender.h"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>

namespace pinnace::api_server::rest {
namespace {

// Adds up the memory that some lists hold and nothing else does.
class HeldMemory {
 public:
  // Call this for each of the lists before any call to Charge().
  void Count(absl::Span<const ObjectPtr> list) {
    for (const ObjectPtr& object : list) ++references_[object.get()];
  }

  // What the list adds to those that have been charged already.
  size_t Charge(absl::Span<const ObjectPtr> list) {
    size_t bytes = list.size() * sizeof(ObjectPtr);
    for (const ObjectPtr& object : list) {
      const int64_t from_lists = std::exchange(references_[object.get()], 0);
      if (from_lists == object.use_count()) bytes += sizeof(Object) + object->bytes().size();
    }
    return bytes;
  }

 private:
  absl::flat_hash_map<const Object*, int64_t> references_;
};

}  // namespace

void ListSender::Send(std::shared_ptr<HttpExchange> exchange, std::unique_ptr<ListRenderer> list) {
  const auto transfer = std::make_shared<Transfer>(Transfer{std::move(exchange), std::move(list)});
  if (transfers_.empty()) CheckLater();
  transfers_.push_front(transfer);
  SendNextChunk(transfer);
}

void ListSender::SendNextChunk(const std::shared_ptr<Transfer>& transfer) {
  if (transfer->list->done()) return transfer->exchange->Finish();
  transfer->moved = true;
  transfer->exchange->Write(transfer->list->NextChunk(), [transfer] { SendNextChunk(transfer); });
}

void ListSender::CheckLater() {
  next_check_ = front_.RunAfter(kCheckPeriod, [this] { Check(); });
}

void ListSender::Check() {
  transfers_.remove_if([](const std::weak_ptr<Transfer>& transfer) { return transfer.expired(); });
  if (transfers_.empty()) return;
  CheckLater();

  std::vector<std::shared_ptr<Transfer>> stalled;
  HeldMemory held;
  for (const std::weak_ptr<Transfer>& each : transfers_) {
    std::shared_ptr<Transfer> transfer = each.lock();
    if (std::exchange(transfer->moved, false)) continue;
    held.Count(transfer->list->unsent());
    stalled.push_back(std::move(transfer));
  }
  size_t bytes = 0;
  for (const std::shared_ptr<Transfer>& transfer : stalled) {
    bytes += held.Charge(transfer->list->unsent());
    if (bytes > kMaxHeldBytes && transfer != stalled.front()) transfer->exchange->Abort();
  }
}

}  // namespace pinnace::api_server::rest
