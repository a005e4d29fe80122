#pragma once

#include <absl/types/span.h>

#include "libs/client/forwarding_client.h"

namespace pinnace {

// Returns `object` without the fields of its metadata and of its spec that have the given numbers.
// If it has none of them, it is returned as it is, and nothing is copied.
ObjectPtr WithoutFields(ObjectPtr object, absl::Span<const int> of_metadata,
                        absl::Span<const int> of_spec = {});

// Returns `object` without metadata.managedFields. A component may leave them out of any write: it
// names no field manager, so the api-server keeps the stored ones.
ObjectPtr WithoutManagedFields(ObjectPtr object);

// Passes every call on, and trims the objects that watches deliver, so that an informer caches only
// what its component uses.
//
//   TrimmedClient trimmed(client, WithoutManagedFields);
//   Informer informer(env, trimmed);
//
// An update that is made from a cached object lacks what was trimmed. So trim only managedFields
// from the kinds that the component updates.
class TrimmedClient final : public ForwardingClient {
 public:
  using Trim = ObjectPtr (*)(ObjectPtr);

  TrimmedClient(Client& inner, Trim trim) : ForwardingClient(inner), trim_(trim) {}

  Handle Watch(WatchRequest request, WatchHandler handler) override;

 private:
  const Trim trim_;
};

}  // namespace pinnace
