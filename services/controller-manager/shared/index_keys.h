#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/strings/string_view.h>

#include "libs/object/labels.h"
#include "libs/object/selector.h"

// The keys through which labels and selectors find each other in an index. A selector can match an
// object only if the two have an index key in common.
//
//   IndexKeysOfLabels("shop", {app: web})        // "shop", "shop/app=web"
//   IndexKeysOfSelector("shop", "app in (a,b)")  // "shop/app=a", "shop/app=b"
//   IndexKeysOfSelector("shop", "app")           // "shop"
namespace pinnace::controller_manager {

// Returns the index key of one label in one namespace: "shop/app=web".
std::string IndexKeyOfLabel(absl::string_view ns, absl::string_view key, absl::string_view value);

// Returns the index key of each label, and the key of the whole namespace.
std::vector<std::string> IndexKeysOfLabels(absl::string_view ns, const Labels& labels);

// Returns the index keys of one of the selector's `in` or `=` requirements: the one with the fewest
// entries under its keys, by `count_entries`. A selector without any has the key of the namespace.
std::vector<std::string> IndexKeysOfSelector(
    absl::string_view ns, const Selector& selector,
    absl::FunctionRef<size_t(absl::string_view index_key)> count_entries);

}  // namespace pinnace::controller_manager
