#pragma once

#include <string>
#include <variant>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>
#include <absl/time/time.h>
#include <google/protobuf/arena.h>

#include "libs/base/random.h"
#include "libs/catalog/catalog.h"
#include "libs/client/identity.h"
#include "libs/client/write.h"
#include "libs/codec/patch/managed_fields.h"
#include "services/api-server/store/store.h"

namespace pinnace::api_server {

// One write on its way through the pipeline (registry/write_pipeline.h), with all that the decision
// about it may look at.
struct WriteRequest {
  const Identity& caller;
  const Write& write;
  const Kind& kind;
  const KindVersion& served;
  // The key of the object. Its name is empty only if the server is to generate one.
  const ObjectKey& key;
  Subresource subresource;
  // The kind's row for `subresource`. Null for the object itself, or if the kind has no such row.
  const SubresourceRow* subresource_row;
  // The latest version of the object, pending or durable. Null if there is none.
  const ObjectPtr& current;
  // `current` as a read in the version `served` would show it. It differs only for a custom kind.
  const ObjectPtr& live;
  // Whether the body is `live` with other owners and finalizers, and so is neither pruned nor
  // defaulted again.
  bool keeps_content;

  const Catalog& catalog;
  const Store& store;
  absl::Time now;
  Random& random;
  google::protobuf::Arena& arena;  // Emptied after each write.
  // The warnings for the caller. Null for Pinnace's own components, which do not read them.
  std::vector<std::string>* warnings;

  // Whether the write's action is one of `Actions`: request.Is<Write::Delete, Write::Evict>().
  template <typename... Actions>
  bool Is() const {
    return (std::holds_alternative<Actions>(write.action) || ...);
  }

  // Whether the write is to a subresource that changes only what its row's function copies.
  bool CopiesFields() const {
    return subresource_row != nullptr && subresource_row->copy_fields != nullptr;
  }

  // Returns an empty message of `kind`, in the arena.
  Message& NewMessage() const;
  // Returns a new parse of `live`, in the arena.
  Message& ParseCurrent() const;
  // Returns the caller's `bytes` as a normalised message of `kind` in the arena, or a BadRequest.
  absl::StatusOr<Message*> DecodeBody(absl::string_view bytes) const;

  // Returns the write as metadata.managedFields records it.
  ManagedWrite AsManagedWrite() const;
};

// Whether the caller is one of Pinnace's own programs. Those are shown custom objects as they are
// stored, and change at most their owners and finalizers, so they wait for no rule and no webhook.
bool IsComponent(const Identity& caller);

// Returns the subresource that `write` is about. For a bind that is "binding", and for an eviction
// it is "eviction".
Subresource SubresourceOf(const Write& write);

// Returns the serialised message that a create or an update brings. Other writes bring none.
absl::string_view BodyOf(const Write& write);

// Gives `key` the namespace "default" if it has none, or no namespace if `kind` is cluster-scoped.
void DefaultNamespaceOf(const Kind& kind, ObjectKey& key);

// Completes `write.key`. A name or namespace that the key leaves out is taken from the body, and a
// namespace that both leave out is defaulted. The registry does this once, as the write arrives.
void CompleteKey(Write& write);

}  // namespace pinnace::api_server
