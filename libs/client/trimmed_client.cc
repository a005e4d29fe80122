#include "libs/client/trimmed_client.h"

#include <string>
#include <utility>

#include <absl/algorithm/container.h>

#include "libs/object/wire.h"
#include "pinnace/v1/meta.pb.h"

namespace pinnace {
namespace {

bool HasAnyField(absl::string_view message, absl::Span<const int> numbers) {
  wire::Reader reader(message);
  for (wire::Field field; reader.Next(field);) {
    if (absl::c_linear_search(numbers, field.number)) return true;
  }
  return false;
}

}  // namespace

ObjectPtr WithoutFields(ObjectPtr object, absl::Span<const int> of_metadata,
                        absl::Span<const int> of_spec) {
  const bool trims_metadata = HasAnyField(object->metadata_bytes(), of_metadata);
  const bool trims_spec = !of_spec.empty() && HasAnyField(object->spec_bytes(), of_spec);
  if (!trims_metadata && !trims_spec) return object;

  std::string bytes = wire::Set(object->bytes(), {kMetadataField},
                                wire::Without(object->metadata_bytes(), of_metadata));
  if (trims_spec) {
    bytes = wire::Set(bytes, {kSpecField}, wire::Without(object->spec_bytes(), of_spec));
  }
  bytes.shrink_to_fit();
  return Object::FromBytes(object->kind(), std::move(bytes));
}

ObjectPtr WithoutManagedFields(ObjectPtr object) {
  return WithoutFields(std::move(object), {v1::ObjectMeta::kManagedFieldsFieldNumber});
}

Handle TrimmedClient::Watch(WatchRequest request, WatchHandler handler) {
  handler.on_batch = [trim = trim_, next = std::move(handler.on_batch)](WatchBatch batch) mutable {
    for (WatchEvent& event : batch.events) event.object = trim(std::move(event.object));
    next(std::move(batch));
  };
  return ForwardingClient::Watch(std::move(request), std::move(handler));
}

}  // namespace pinnace
