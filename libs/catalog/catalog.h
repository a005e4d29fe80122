#pragma once

#include <memory>
#include <vector>

#include <absl/strings/string_view.h>
#include <absl/types/span.h>

#include "libs/catalog/custom_kind.h"
#include "libs/catalog/kind_version.h"
#include "libs/object/kind_set.h"

namespace pinnace {

// The kinds that an api-server serves, in each of their versions. Routes, discovery, the write
// pipeline and the tools all read it.
//
//   Catalog catalog = BuiltInCatalog();
//   catalog.Put(ServeDefinition(definition));
//   const KindVersion* widgets = catalog.Find("example.com/v1", "widgets");
//
// A copy costs one pointer for each custom kind. So a catalog that threads share is never changed,
// but replaced by a changed copy. The versions of a custom kind last as long as a catalog holds it.
class Catalog {
 public:
  // `built_in` must hold the storage version of each of its kinds.
  explicit Catalog(std::vector<KindVersion> built_in);

  // Adds a custom kind, in place of any with the same qualified plural.
  void Put(SharedCustomKind custom);
  void Remove(absl::string_view qualified_plural);

  absl::Span<const KindVersion> built_in_versions() const { return built_in_->versions; }
  // Each built-in kind once, in the order of its storage version among built_in_versions().
  const KindSet& built_in_kinds() const { return built_in_->kinds; }
  // The custom kinds, in the order of their qualified plurals.
  absl::Span<const SharedCustomKind> custom_kinds() const { return custom_; }
  // Each of these two lists the built-in kinds first, and takes time for every kind.
  std::vector<const Kind*> Kinds() const;
  std::vector<const KindVersion*> ServedVersions() const;

  // Each of these lookups returns null if the catalog serves no such version.

  // Looks up a version as a URL names it: "apps/v1", "replicasets".
  const KindVersion* Find(absl::string_view api_version, absl::string_view plural) const;
  // Looks up a version as a manifest names it: "apps/v1", "ReplicaSet".
  const KindVersion* FindByName(absl::string_view api_version, absl::string_view name) const;
  // Looks up a version of `kind`, such as "v1". An empty `version` means the preferred one.
  const KindVersion* Find(const Kind& kind, absl::string_view version = "") const;
  // Looks up what a person means by "ReplicaSet", "replicasets", "rs", "replicasets.apps" or
  // "replicasets.v1.apps", in any case. A qualified plural always means its own kind. Another
  // spelling that several kinds share means the first of them.
  const KindVersion* FindVersionBySpelling(absl::string_view spelling) const;

  // Like FindVersionBySpelling(), but returns the kind.
  const Kind* FindBySpelling(absl::string_view spelling) const;
  // Returns the custom kind with this qualified plural, or null.
  const CustomKind* FindCustom(absl::string_view qualified_plural) const;
  // Returns the version in which objects of `kind` are stored. The catalog must have the kind.
  const KindVersion& StorageVersionOf(const Kind& kind) const;

 private:
  struct BuiltIn {
    explicit BuiltIn(std::vector<KindVersion> all);

    const std::vector<KindVersion> versions;
    const KindSet kinds;
    // Each kind's storage version, at the index of the kind's number. The others are null.
    std::vector<const KindVersion*> by_number;
  };

  // Returns where the custom kind with this qualified plural is, or where it would be.
  std::vector<SharedCustomKind>::const_iterator PlaceOf(absl::string_view qualified_plural) const;

  std::shared_ptr<const BuiltIn> built_in_;
  std::vector<SharedCustomKind> custom_;
};
using SharedCatalog = std::shared_ptr<const Catalog>;

}  // namespace pinnace
