#pragma once

#include <map>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "libs/object/object_table.h"
#include "tools/inspect/dump/other_objects.h"
#include "tools/local/connection.h"

namespace pinnace::inspect {

// The objects of some cluster, at one moment.
struct Dump {
  const ObjectTable& Of(const Kind& kind) const;
  // Null if that owner of the object is not among these.
  ObjectPtr FindOwner(const Object& object, const Owner& owner) const;
  // Null if the object has no controller, or that is not among these.
  ObjectPtr ControllerOf(const Object& object) const;

  std::map<const Kind*, ObjectTable> tables;
  OtherObjects others;
  // Whether the cluster is a Pinnace, which has no admission or volumes that the cores do not know.
  bool is_pinnace = false;
  std::vector<std::string> warnings;
};

// Reads the output of `kubectl get -o yaml` or `-o json`, the output or the folder of `kubectl
// cluster-info dump`, or manifests, and gives each object its defaults. The cluster may be of
// another version, so an unknown field or kind is only a warning. Of two objects with one name, the
// later counts.
absl::StatusOr<Dump> ReadDump(const std::vector<std::string>& paths);

// From a live cluster, at one revision.
absl::StatusOr<Dump> TakeDump(local::Connection& cluster, std::vector<Selection> selections);

}  // namespace pinnace::inspect
