#pragma once

#include <string>

#include "libs/object/object.h"

namespace pinnace::api_server {

// What happened at one revision.
struct Change {
  ObjectPtr before;  // Null for a new object.
  ObjectPtr object;  // If removed: as it last was, with the revision of its removal.
  bool removed = false;

  Revision revision() const { return object->revision(); }
};

// The object in `bytes`, with that resourceVersion.
ObjectPtr AtRevision(const Kind& kind, absl::string_view bytes, Revision revision);

}  // namespace pinnace::api_server
