#pragma once

#include <utility>

#include <absl/functional/any_invocable.h>
#include <absl/strings/string_view.h>

#include "libs/object/object.h"
#include "libs/object/object_table.h"
#include "services/controller-manager/shared/known_kinds.h"

namespace pinnace::controller_manager {

// Returns whether the controller-manager caches objects of `kind`. It caches every kind but Event,
// since there are events for each pod and no controller acts on one.
inline bool IsCached(const Kind& kind) { return &kind != &kinds::kEvent; }

// Read-only access to the kinds that the controller-manager knows, and to their cached objects. In
// the program the tables are the informer's; a test of a plan brings its own.
//
//   const ObjectPtr& node = cache.FindNode(pod.node_name());
class CacheView {
 public:
  using TableOfKind = absl::AnyInvocable<const ObjectTable&(const Kind&) const>;

  // `known_kinds` must outlive the view.
  CacheView(const KnownKinds& known_kinds, TableOfKind table_of_kind)
      : known_kinds_(known_kinds), table_of_kind_(std::move(table_of_kind)) {}

  // The kinds that an owner reference can name.
  const KnownKinds& known_kinds() const { return known_kinds_; }

  const ObjectTable& Table(const Kind& kind) const { return table_of_kind_(kind); }

  // Each Find function returns null if there is no such object.
  const ObjectPtr& Find(const Kind& kind, const ObjectKey& key) const {
    return Table(kind).Find(key);
  }
  const ObjectPtr& Find(const Kind& kind, absl::string_view ns, absl::string_view name) const {
    return Table(kind).Find(ns, name);
  }
  const ObjectPtr& FindNode(absl::string_view name) const {
    return Find(kinds::kNode, /*ns=*/"", name);
  }

  // Returns whether the namespace is being deleted, so that nothing can be created in it.
  bool IsNamespaceTerminating(absl::string_view name) const {
    const ObjectPtr& ns = Find(kinds::kNamespace, /*ns=*/"", name);
    return ns != nullptr && ns->terminating();
  }

 private:
  const KnownKinds& known_kinds_;
  TableOfKind table_of_kind_;
};

}  // namespace pinnace::controller_manager
