#include "services/api-server/store/object_gauges.h"

#include <string>

#include "libs/object/kind_set.h"

namespace pinnace::api_server {

std::vector<Handle> NewObjectGauges(Metrics& metrics, const Store& store) {
  std::vector<Handle> gauges;
  for (const Kind* kind : BuiltInKinds()) {
    gauges.push_back(metrics.NewGauge(
        {"stored_objects", "Objects in the store.", {{"kind", std::string(kind->plural)}}},
        [&store, kind] { return store.objects(*kind).size(); }));
  }
  return gauges;
}

}  // namespace pinnace::api_server
