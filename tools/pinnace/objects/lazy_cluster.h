#pragma once

#include <filesystem>
#include <memory>
#include <utility>
#include <vector>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include "libs/catalog/catalog.h"
#include "libs/kinds/built_in.h"
#include "tools/inspect/apply/manifest_files.h"
#include "tools/local/connection.h"

namespace pinnace::cli {

// The cluster that a command is about, contacted no sooner and no more than is needed. So a mistake
// in the arguments is reported without a cluster, and a built-in kind costs no list of definitions.
class LazyCluster {
 public:
  explicit LazyCluster(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // Each of these two does its work only once. LoadCustomKinds() also connects.
  absl::Status Connect();
  absl::Status LoadCustomKinds();

  // Reads the files, and loads the custom kinds if an object in them is not built in.
  absl::StatusOr<std::vector<inspect::NamedManifest>> ReadManifests(
      const inspect::FileOptions& files);

  // The connection, once Connect() has succeeded.
  local::Connection& connection() const { return *connection_; }
  // The built-in kinds, and after LoadCustomKinds() all that the cluster serves.
  const Catalog& catalog() const { return catalog_; }

 private:
  std::filesystem::path folder_;
  std::unique_ptr<local::Connection> connection_;
  Catalog catalog_ = BuiltInCatalog();
  bool has_custom_kinds_ = false;
};

}  // namespace pinnace::cli
