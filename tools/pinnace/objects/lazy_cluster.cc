#include "tools/pinnace/objects/lazy_cluster.h"

#include "tools/inspect/catalogs.h"

namespace pinnace::cli {

absl::Status LazyCluster::Connect() {
  if (connection_ != nullptr) return absl::OkStatus();
  absl::StatusOr<std::unique_ptr<local::Connection>> opened = local::Connection::Open(folder_);
  if (!opened.ok()) return opened.status();
  connection_ = *std::move(opened);
  return absl::OkStatus();
}

absl::Status LazyCluster::LoadCustomKinds() {
  if (has_custom_kinds_) return absl::OkStatus();
  if (absl::Status status = Connect(); !status.ok()) return status;
  absl::StatusOr<Catalog> fetched = inspect::FetchCatalog(*connection_);
  if (!fetched.ok()) return fetched.status();
  catalog_ = *std::move(fetched);
  has_custom_kinds_ = true;
  return absl::OkStatus();
}

absl::StatusOr<std::vector<inspect::NamedManifest>> LazyCluster::ReadManifests(
    const inspect::FileOptions& files) {
  return inspect::ReadManifestFiles(files, [this]() -> absl::StatusOr<Catalog> {
    if (absl::Status status = LoadCustomKinds(); !status.ok()) return status;
    return catalog_;
  });
}

}  // namespace pinnace::cli
