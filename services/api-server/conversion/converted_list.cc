#include "services/api-server/conversion/converted_list.h"

#include <iterator>
#include <memory>
#include <utility>
#include <vector>

#include <absl/algorithm/container.h>

namespace pinnace::api_server {
namespace {

// Whichever callback is awaited owns the list.
class ConvertedList : public std::enable_shared_from_this<ConvertedList> {
 public:
  ConvertedList(Converter& converter, Worker& worker, VersionedSelection selection,
                ListRequest request, ListStored list, Reply<CountedPage> reply)
      : converter_(converter),
        worker_(worker),
        selection_(std::move(selection)),
        request_(std::move(request)),
        list_(std::move(list)),
        reply_(std::move(reply)) {}

  void ReadStoredPage() {
    absl::StatusOr<CountedPage> stored = list_(request_);
    if (!stored.ok()) {
      reply_(stored.status());
      return;
    }
    page_.revision = stored->revision;
    page_.continue_token = stored->continue_token;
    page_.remaining = stored->remaining;
    // A page that was cut short by its bytes must not be filled any further.
    may_fill_ = std::ssize(stored->objects) == request_.limit;

    std::vector<Conversion> conversions;
    conversions.reserve(stored->objects.size());
    for (ObjectPtr& object : stored->objects) {
      conversions.emplace_back(*selection_.wanted, std::move(object));
    }
    converter_.Convert(std::move(conversions), [self = shared_from_this()](auto converted) {
      self->OnConverted(std::move(converted));
    });
  }

 private:
  void OnConverted(absl::StatusOr<std::vector<ObjectPtr>> converted) {
    if (!converted.ok()) {
      reply_(converted.status());
      return;
    }
    if (selection_.fields.empty()) {
      OnSelected(*std::move(converted));
      return;
    }
    auto select = [self = shared_from_this(), objects = *std::move(converted)]() mutable {
      const FieldSelector& fields = self->selection_.fields;
      std::erase_if(objects, [&](const ObjectPtr& object) { return !fields.Matches(*object); });
      return std::move(objects);
    };
    worker_.Run(std::move(select), [self = shared_from_this()](std::vector<ObjectPtr> selected) {
      self->OnSelected(std::move(selected));
    });
  }

  void OnSelected(std::vector<ObjectPtr> selected) {
    request_.limit -= std::ssize(selected);
    for (const ObjectPtr& object : selected) bytes_ += FramedSize(*object);
    absl::c_move(selected, std::back_inserter(page_.objects));
    const bool has_room = may_fill_ && request_.limit > 0 && bytes_ < kMaxBatchBytes;
    if (!has_room || page_.continue_token.empty()) {
      reply_(std::move(page_));
      return;
    }
    request_.continue_token = page_.continue_token;
    ReadStoredPage();
  }

  Converter& converter_;
  Worker& worker_;
  const VersionedSelection selection_;
  ListRequest request_;  // Asks for the next stored page. Its limit is the room left in `page_`.
  ListStored list_;
  Reply<CountedPage> reply_;
  CountedPage page_;
  size_t bytes_ = 0;  // What the objects of `page_` take.
  bool may_fill_ = false;
};

}  // namespace

void ListConverted(Converter& converter, Worker& worker, VersionedSelection selection,
                   ListRequest request, ListStored list, Reply<CountedPage> reply) {
  std::make_shared<ConvertedList>(converter, worker, std::move(selection), std::move(request),
                                  std::move(list), std::move(reply))
      ->ReadStoredPage();
}

}  // namespace pinnace::api_server
