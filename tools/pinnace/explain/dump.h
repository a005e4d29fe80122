#pragma once

#include <map>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "libs/api/object_table.h"

namespace pinnace {

// The objects of some cluster, from files.
struct Dump {
  const ObjectTable& Of(const Kind& kind) const;

  std::map<const Kind*, ObjectTable> tables;
  std::vector<std::string> warnings;
};

// Reads the output of `kubectl get -o yaml` or `-o json`, or manifests, and gives each object its
// defaults. The cluster may be of another version, so an unknown field or kind is only a warning.
// Of two objects with one name, the later counts.
absl::StatusOr<Dump> ReadDump(const std::vector<std::string>& paths);

}  // namespace pinnace
