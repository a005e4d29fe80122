#pragma once

#include <functional>
#include <optional>
#include <string>

#include <absl/strings/string_view.h>
#include <absl/time/time.h>
#include <absl/types/span.h>

#include "libs/schema/schema.h"
#include "libs/text/json.h"

// The inputs of field management: who writes, and to what kind of object.
namespace pinnace {

// One write by one field manager.
struct ManagedWrite {
  std::string manager;
  // The subresource that is written: "status", "scale", or empty for the object itself.
  absl::string_view subresource;
  absl::Time time;

  bool IsToStatus() const { return subresource == "status"; }
  bool IsToScale() const { return subresource == "scale"; }
};

struct ApplyOptions {
  // Whether the apply takes over the fields in conflict, instead of being refused.
  bool force = false;
};

// What field management needs to know of a kind, in the version that a write uses.
struct ManagedKind {
  const Schema& schema;
  std::string api_version;
  // The kind's other versions. An entry of managedFields that names one of them keeps that version.
  absl::Span<const std::string> other_api_versions;
  // The JSON of an object with nothing set, against which a new object is compared.
  const Json& empty_object;
  // Whether the kind is custom. Its schema may then change, and components, which own no fields,
  // write only its metadata.
  bool is_custom = false;
  bool has_status_subresource = false;
  absl::string_view replicas_path = ".spec.replicas";  // What a write to the scale changes.
  // The fields of the metadata that a write to the status cannot change, and so cannot own.
  absl::Span<const std::string> status_reset_metadata;
  // Returns an object as it would be stored, with its defaults and canonical spellings, or nothing
  // if it cannot be stored. If this is null, objects are stored as they are.
  std::function<std::optional<Json>(const Json&)> as_stored;
};

}  // namespace pinnace
