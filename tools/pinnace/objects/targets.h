#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "libs/base/command_line.h"
#include "libs/client/client.h"
#include "tools/inspect/apply/manifest_files.h"
#include "tools/local/connection.h"
#include "tools/pinnace/global_options.h"
#include "tools/pinnace/objects/lazy_cluster.h"

namespace pinnace::cli {

// How a command line says which objects it means, as in kubectl:
//
//   pods                 pods,rs -l app=web      all -A
//   pod web db           pod/web rs/db           -f web.yaml
struct TargetOptions {
  std::vector<std::string> words;
  inspect::FileOptions files;
  std::string label_selector;
  std::string field_selector;
  bool all_namespaces = false;
  // Whether a kind alone means all its objects. A command that changes objects requires --all for
  // that.
  bool all = true;

  enum class Use { kRead, kChange };
  // Adds the flags to `command`. Only a command that changes objects gets --all.
  void AddTo(Command& command, Use use);
};

// One object by name, or else all that the selection matches.
struct Target {
  Selection selection;
  std::string name;
};

// Returns the targets that the options name, of which there is at least one.
absl::StatusOr<std::vector<Target>> ParseTargets(const TargetOptions& options,
                                                 LazyCluster& cluster);

struct FoundObjects {
  local::Connection& connection() const { return cluster.connection(); }
  // Returns how an object of one of the targets' kinds is served, in the version in which it is.
  const KindVersion& VersionOf(const Object& object) const;
  // Returns the command's write to one of `objects`, in the version in which it was found.
  Write WriteTo(const Object& object, Write::Action action) const;

  LazyCluster cluster;
  std::vector<Target> targets;
  std::vector<ObjectPtr> objects;
  // An error for each named object that does not exist. The command should carry on, and then fail.
  std::vector<std::string> missing;
};

// Connects to the cluster, and reads the objects that the options name.
absl::StatusOr<FoundObjects> FindObjects(const GlobalOptions& globals,
                                         const TargetOptions& options);

// If nothing matched, says so on standard error.
void PrintIfNoneFound(const FoundObjects& found);

}  // namespace pinnace::cli
