#pragma once

#include <absl/strings/string_view.h>

#include "libs/object/kind.h"

// The Kinds of custom objects. The bytes of such an object name its kind, so journals, snapshots
// and clients read it without its CustomResourceDefinition.
namespace pinnace {

// The field of the message Object that holds a custom object.
inline constexpr int kCustomObjectField = 1001;

struct CustomKindNames {
  absl::string_view name;  // "Widget"
  absl::string_view group;
  absl::string_view plural;
  bool namespaced = true;
};

// Returns the one Kind with these names. It is never freed, so take the names only from a
// definition or an object that has been accepted. Any thread may call this.
const Kind& InternCustomKind(const CustomKindNames& names);

// Returns the kind of a serialised v1::CustomObject as the api-server stores it, or null if the
// bytes name none.
const Kind* FindKindOfCustomObject(absl::string_view bytes);

// Returns the kind of an object that is stored under `qualified_plural`. Returns null for a kind
// that only a later release knows.
const Kind* FindKindOfStored(absl::string_view qualified_plural, absl::string_view bytes);

}  // namespace pinnace
