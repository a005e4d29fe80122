#pragma once

#include "libs/client/informer.h"
#include "libs/object/kind_set.h"
#include "services/controller-manager/shared/cache_view.h"

namespace pinnace::controller_manager {

// Has `handler` called for each change to a cached object of any kind, built-in or custom.
template <typename Handler>
void OnChangeOfAnyKind(Informer& informer, const Handler& handler) {
  for (const Kind* kind : BuiltInKinds()) {
    if (IsCached(*kind)) {
      informer.OnChange(*kind, handler);
    } else {
      informer.Ignore(*kind);
    }
  }
  informer.OnChangeOfOtherKinds(handler);
}

}  // namespace pinnace::controller_manager
