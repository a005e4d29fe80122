#pragma once

#include <absl/strings/string_view.h>

#include "libs/object/object.h"

namespace pinnace::api_server {

// What happened to one object at one revision.
struct Change {
  ObjectPtr before;  // The version that the change replaces. Null for a new object.
  // The new version. For a removal, it is the last version with the revision of the removal.
  ObjectPtr object;
  bool removed = false;

  Revision revision() const { return object->revision(); }
  // Returns the version that the change leaves in the store, which is null for a removal.
  ObjectPtr after() const { return removed ? nullptr : object; }
};

// Returns the object in `bytes`, with `revision` as its resourceVersion.
ObjectPtr AtRevision(const Kind& kind, absl::string_view bytes, Revision revision);

}  // namespace pinnace::api_server
