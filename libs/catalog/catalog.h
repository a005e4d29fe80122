#pragma once

#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>
#include <absl/types/span.h>

#include "libs/catalog/kind_version.h"
#include "libs/object/kind_set.h"

namespace pinnace {

// The kinds that an api-server serves, in each of their versions. Routes, discovery, the write
// pipeline and the tools all read it. It never changes, so threads may share it.
//
//   const KindVersion* deployments = catalog.Find("apps/v1", "deployments");
//   catalog.StorageVersionOf(kinds::kPod).rules.SetDefaults(pod);
class Catalog {
 public:
  // `versions` must hold the storage version of each of its kinds.
  explicit Catalog(std::vector<KindVersion> versions);
  Catalog(const Catalog&) = delete;
  Catalog& operator=(const Catalog&) = delete;

  absl::Span<const KindVersion> versions() const { return versions_; }
  // Each kind once, in the order of its storage version among versions().
  const KindSet& kinds() const { return kinds_; }

  // Returns the version that a URL names, or null if there is none.
  const KindVersion* Find(absl::string_view api_version, absl::string_view plural) const;
  // Returns the version in which objects of `kind` are stored. The kind must be among kinds().
  const KindVersion& StorageVersionOf(const Kind& kind) const;
  // Returns the kind that a person means by "ReplicaSet", "replicasets", "rs" or
  // "replicasets.apps", in any case, or null if there is none. A qualified plural always means its
  // own kind. Another spelling that several kinds share means the first of them.
  const Kind* FindBySpelling(absl::string_view spelling) const;

 private:
  const std::vector<KindVersion> versions_;
  const KindSet kinds_;
  absl::flat_hash_map<const Kind*, const KindVersion*> storage_versions_;
};

}  // namespace pinnace
