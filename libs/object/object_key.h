#pragma once

#include <compare>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>

namespace pinnace {

// Names an object within its kind. `ns` is empty for a kind that is not namespaced.
struct ObjectKey {
  std::string ns;
  std::string name;

  // Returns "default/web", or "node-1" for a key with no namespace.
  std::string ToString() const { return ns.empty() ? name : absl::StrCat(ns, "/", name); }

  friend auto operator<=>(const ObjectKey&, const ObjectKey&) = default;

  template <typename H>
  friend H AbslHashValue(H state, const ObjectKey& key) {
    return H::combine(std::move(state), key.ns, key.name);
  }
};

}  // namespace pinnace
