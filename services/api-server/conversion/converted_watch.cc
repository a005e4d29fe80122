#include "services/api-server/conversion/converted_watch.h"

#include <optional>
#include <utility>

#include <absl/algorithm/container.h>

#include "services/api-server/store/change.h"

namespace pinnace::api_server {
namespace {

// Returns what a watch with `fields` is told of a converted event, or nothing if it is not told.
// `before` is what a kModified event replaces.
std::optional<WatchEvent> SelectEvent(const FieldSelector& fields, WatchEvent event,
                                      const ObjectPtr& before) {
  using Type = WatchEvent::Type;
  const bool matches = fields.Matches(*event.object);
  const bool matched = before ? fields.Matches(*before) : matches;
  if (matches && !matched) return WatchEvent{Type::kAdded, std::move(event.object)};
  if (matches) return event;
  if (!matched) return std::nullopt;
  return WatchEvent{Type::kDeleted,
                    AtRevision(before->kind(), before->bytes(), event.object->revision())};
}

const VersionedSelection* SelectionOf(const std::vector<VersionedSelection>& selections,
                                      const Kind& kind) {
  const auto found = absl::c_find_if(selections, [&](const VersionedSelection& selection) {
    return &selection.custom->kind == &kind;
  });
  return found != selections.end() ? &*found : nullptr;
}

// Returns a converted batch as the field selectors of `selections` leave it.
WatchBatch SelectEvents(const std::vector<VersionedSelection>& selections, WatchBatch batch) {
  const std::vector<ObjectPtr> replaced = std::exchange(batch.replaced, {});
  std::vector<WatchEvent> events = std::exchange(batch.events, {});
  auto next_replaced = replaced.begin();
  for (WatchEvent& event : events) {
    const VersionedSelection* selection = SelectionOf(selections, event.object->kind());
    if (selection == nullptr || selection->fields.empty()) {
      batch.events.push_back(std::move(event));
      continue;
    }
    ObjectPtr before;
    if (event.type == WatchEvent::Type::kModified) {
      before = *next_replaced;
      ++next_replaced;
    }
    if (auto shown = SelectEvent(selection->fields, std::move(event), before)) {
      batch.events.push_back(*std::move(shown));
    }
  }
  return batch;
}

// The reader's stream owns this. The callbacks hold it weakly, so that cancelling silences them.
class ConvertedWatch : public std::enable_shared_from_this<ConvertedWatch> {
 public:
  ConvertedWatch(Converter& converter, Worker& worker, const Catalog& catalog,
                 std::vector<VersionedSelection> selections, WatchHandler handler)
      : converter_(converter),
        worker_(worker),
        catalog_(catalog),
        selections_(std::move(selections)),
        handler_(std::move(handler)) {}

  void Open(OpenWatch open) {
    const auto on_batch = [weak = weak_from_this()](WatchBatch batch) {
      if (const auto self = weak.lock()) self->OnStoredBatch(std::move(batch));
    };
    const auto on_end = [weak = weak_from_this()](absl::Status why) {
      if (const auto self = weak.lock()) self->End(std::move(why));
    };
    stored_ = open({on_batch, on_end});
  }

  void Next() {
    if (stored_) stored_->Next();
  }

 private:
  void OnStoredBatch(WatchBatch batch) {
    batch_ = std::move(batch);
    std::vector<ObjectPtr*> places;
    std::vector<Conversion> conversions;
    const auto add_conversion = [&](ObjectPtr& place, bool may_be_stale) {
      const VersionedSelection* selection = SelectionOf(selections_, place->kind());
      if (selection == nullptr) return;
      // The last events of a kind come after its definition has gone.
      const KindVersion* wanted = catalog_.Find(place->kind(), selection->wanted->version);
      places.push_back(&place);
      conversions.emplace_back(wanted != nullptr ? *wanted : *selection->wanted, place,
                               may_be_stale);
    };
    for (auto& [type, object] : batch_.events) {
      add_conversion(object, /*may_be_stale=*/type == WatchEvent::Type::kDeleted);
    }
    for (ObjectPtr& before : batch_.replaced) add_conversion(before, /*may_be_stale=*/false);
    converter_.Convert(std::move(conversions),
                       [weak = weak_from_this(), places = std::move(places)](auto converted) {
                         if (const auto self = weak.lock()) self->OnConverted(places, converted);
                       });
  }

  void OnConverted(const std::vector<ObjectPtr*>& places,
                   const absl::StatusOr<std::vector<ObjectPtr>>& converted) {
    if (!stored_) return;
    if (!converted.ok()) {
      End(converted.status());
      return;
    }
    for (size_t i = 0; i < places.size(); ++i) *places[i] = (*converted)[i];
    const auto selects_by_content = [](const VersionedSelection& selection) {
      return !selection.fields.empty();
    };
    if (absl::c_none_of(selections_, selects_by_content)) {
      Deliver(std::move(batch_));
      return;
    }
    auto select = [selections = selections_, batch = std::move(batch_)]() mutable {
      return SelectEvents(selections, std::move(batch));
    };
    worker_.Run(std::move(select), [weak = weak_from_this()](WatchBatch selected) {
      if (const auto self = weak.lock()) self->Deliver(std::move(selected));
    });
  }

  void Deliver(WatchBatch batch) {
    if (stored_) handler_.on_batch(std::move(batch));
  }

  // A batch that is being converted is dropped. The reader resumes from the one before it.
  void End(absl::Status why) {
    stored_.reset();
    handler_.on_end(std::move(why));
  }

  Converter& converter_;
  Worker& worker_;
  const Catalog& catalog_;
  const std::vector<VersionedSelection> selections_;
  WatchHandler handler_;
  std::unique_ptr<WatchStream> stored_;  // The watch of the store. Null once it has ended.
  // The batch that is being converted. The store sends no other until the reader has had this one.
  WatchBatch batch_;
};

class ConvertedStream final : public WatchStream {
 public:
  explicit ConvertedStream(std::shared_ptr<ConvertedWatch> watch) : watch_(std::move(watch)) {}

  void Next() override { watch_->Next(); }

 private:
  const std::shared_ptr<ConvertedWatch> watch_;
};

}  // namespace

std::unique_ptr<WatchStream> WatchConverted(Converter& converter, Worker& worker,
                                            const Catalog& catalog,
                                            std::vector<VersionedSelection> selections,
                                            WatchHandler handler, OpenWatch open) {
  auto watch = std::make_shared<ConvertedWatch>(converter, worker, catalog, std::move(selections),
                                                std::move(handler));
  watch->Open(open);
  return std::make_unique<ConvertedStream>(std::move(watch));
}

}  // namespace pinnace::api_server
