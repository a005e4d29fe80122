#include "services/api-server/rest/list_sender.h"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "services/api-server/relay/stalled_reader_budget.h"

namespace pinnace::api_server::rest {
namespace {

// Measures the memory that some lists keep alive and nothing else does. Count() every list first,
// and then Charge() them one by one.
class HeldMemory {
 public:
  void Count(absl::Span<const ObjectPtr> list) {
    for (const ObjectPtr& object : list) ++references_[object.get()];
  }

  // Returns the bytes that `list` holds. An object that several lists share is charged to the first
  // of them.
  size_t Charge(absl::Span<const ObjectPtr> list) {
    size_t bytes = list.size() * sizeof(ObjectPtr);
    for (const ObjectPtr& object : list) {
      int64_t& references = references_[object.get()];
      const bool held_only_by_lists = references == object.use_count();
      if (held_only_by_lists) bytes += sizeof(Object) + object->bytes().size();
      references = 0;
    }
    return bytes;
  }

 private:
  // How many of the lists hold each object, or 0 once the object has been charged.
  absl::flat_hash_map<const Object*, int64_t> references_;
};

}  // namespace

void ListSender::Send(std::shared_ptr<HttpExchange> exchange, std::unique_ptr<ListRenderer> list) {
  const auto transfer = std::make_shared<Transfer>(Transfer{std::move(exchange), std::move(list)});
  if (transfers_.empty()) ScheduleCheck();
  transfers_.push_front(transfer);
  SendNextChunk(transfer);
}

void ListSender::SendNextChunk(const std::shared_ptr<Transfer>& transfer) {
  if (transfer->list->done()) {
    transfer->exchange->Finish();
    return;
  }
  transfer->made_progress = true;
  transfer->exchange->Write(transfer->list->NextChunk(), [transfer] { SendNextChunk(transfer); });
}

void ListSender::ScheduleCheck() {
  next_check_ = front_.RunAfter(kCheckPeriod, [this] { AbortStalledOverBudget(); });
}

void ListSender::AbortStalledOverBudget() {
  transfers_.remove_if([](const std::weak_ptr<Transfer>& transfer) { return transfer.expired(); });
  if (transfers_.empty()) return;
  ScheduleCheck();

  std::vector<std::shared_ptr<Transfer>> stalled;
  HeldMemory held;
  for (const std::weak_ptr<Transfer>& weak_transfer : transfers_) {
    std::shared_ptr<Transfer> transfer = weak_transfer.lock();
    if (transfer->made_progress) {
      transfer->made_progress = false;
      continue;
    }
    held.Count(transfer->list->unsent());
    stalled.push_back(std::move(transfer));
  }
  StalledReaderBudget budget;
  for (const std::shared_ptr<Transfer>& transfer : stalled) {
    budget.Charge(held.Charge(transfer->list->unsent()));
    if (budget.exceeded()) transfer->exchange->Abort();
  }
}

}  // namespace pinnace::api_server::rest
