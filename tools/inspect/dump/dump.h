#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "libs/catalog/catalog.h"
#include "libs/object/object_tables.h"
#include "tools/inspect/dump/other_objects.h"
#include "tools/local/connection.h"

namespace pinnace::inspect {

// The objects of some cluster, at one moment.
struct Dump : ObjectTables {
  // Returns the object that `owner`, an owner reference of `object`, names. Returns null if the
  // dump lacks it.
  ObjectPtr FindOwner(const Object& object, const Owner& owner) const;
  // Returns the object's controller, or null if it has none or that is not in the dump.
  ObjectPtr ControllerOf(const Object& object) const;
  // Returns the built-in kinds, and those that the dump's definitions have established.
  Catalog MakeCatalog() const;

  OtherObjects others;
  // Whether the dump is of a Pinnace cluster, which has no admission or volumes that Pinnace does
  // not model.
  bool is_pinnace = false;
  std::vector<std::string> warnings;  // For the user, from reading the dump.
};

// Reads the output of `kubectl get -o yaml` or `-o json`, the output or the folder of `kubectl
// cluster-info dump`, or manifests, and gives each object its defaults. The cluster may be of
// another version, so an unknown field or kind is only a warning. If two objects have the same
// name, the later one replaces the earlier. A custom object is kept if its definition is in the
// dump.
absl::StatusOr<Dump> ReadDump(const std::vector<std::string>& paths);

// Returns the selected objects of a live cluster, as they were at one revision.
absl::StatusOr<Dump> TakeDump(local::Connection& cluster, std::vector<Selection> selections);

}  // namespace pinnace::inspect
