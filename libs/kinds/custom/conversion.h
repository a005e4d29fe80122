#pragma once

#include "libs/catalog/custom_kind.h"
#include "libs/object/object.h"

// What becomes of a custom object between the store and a caller. As in Kubernetes, reading it
// takes two steps:
//
//   1. Refresh(): the schema of the version in which it is stored prunes it and sets its defaults,
//      since that schema may have changed.
//   2. If the caller wants another version, it is converted, and pruned by that version's schema.
//      Relabel() does that, or else the definition's webhook: see conversion_review.h.
//
// Neither step changes what is stored. Each returns the same pointer if it changes nothing.
namespace pinnace {

// Whether Refresh() is sure to change nothing, because a write has pruned and defaulted `stored`
// since its definition last changed. Do not ask this of the last version of a removed object.
bool IsFresh(const CustomKind& custom, const Object& stored);

ObjectPtr Refresh(const CustomKind& custom, ObjectPtr stored);

// Whether `object` is written in the version `wanted`.
inline bool IsInVersion(const KindVersion& wanted, const Object& object) {
  return object.ApiVersion() == wanted.ApiVersion();
}

// Converts an object of a kind that has no webhook, by changing its apiVersion.
ObjectPtr Relabel(const KindVersion& wanted, ObjectPtr object);

}  // namespace pinnace
