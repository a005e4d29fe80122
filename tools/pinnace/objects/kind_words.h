#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/catalog/kind_version.h"
#include "tools/pinnace/objects/lazy_cluster.h"

// The words by which a command line names kinds. The versions that these functions return last as
// long as `cluster`, which is asked only about a word that is not a built-in kind.
namespace pinnace::cli {

// Looks up a word such as "rs", "Widget" or "widgets.v1.example.com".
absl::StatusOr<const KindVersion*> ParseKind(absl::string_view word, LazyCluster& cluster);

// Looks up a list such as "pods,rs", in which a category such as "all" stands for its kinds.
absl::StatusOr<std::vector<const KindVersion*>> ParseKinds(absl::string_view list,
                                                           LazyCluster& cluster);

// Returns the plurals of the catalog's kinds, with commas between them.
std::string KnownKinds(const Catalog& catalog);

}  // namespace pinnace::cli
